#include "base/line_splitter.h"

namespace loam {

void LineSplitter::add(std::string_view bytes) {
  constexpr std::size_t longest_line = std::size_t{1} << 20;
  for (std::size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    pending_ += bytes.substr(0, end);
    if (pending_.ends_with('\r')) pending_.pop_back();
    sink_(pending_);
    pending_.clear();
    bytes.remove_prefix(end + 1);
  }
  pending_ += bytes;
  if (pending_.size() > longest_line) flush();
}

void LineSplitter::flush() {
  if (!pending_.empty()) sink_(pending_);
  pending_.clear();
}

}  // namespace loam
