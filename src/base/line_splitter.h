#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace loam {

/// Cuts a stream that arrives in pieces into lines, without their `\n` or `\r\n`.
/// A line of more than a mebibyte comes in parts, so that memory stays bounded.
class LineSplitter {
 public:
  using Sink = std::function<void(std::string_view line)>;
  explicit LineSplitter(Sink sink) : sink_(std::move(sink)) {}

  void add(std::string_view bytes);
  /// Hands over a last line that has no line end.
  void flush();

 private:
  Sink sink_;
  std::string pending_;
};

}  // namespace loam
