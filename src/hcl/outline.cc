// Finds the block around a place in a file, for the heading of a diagnostic.

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "hcl/json/json_syntax.h"
#include "hcl/native/scanner.h"
#include "hcl/parse.h"

namespace loam::hcl {
namespace {

struct BlockExtent {
  std::uint32_t begin = 0;  // Of the line with its header.
  std::uint32_t end = 0;
  std::string header;
};

/// Goes by tokens alone, as the file may not parse.
std::vector<BlockExtent> top_level_blocks(std::string_view text) {
  std::vector<BlockExtent> blocks;
  BlockExtent next;
  bool in_argument = false;
  std::size_t depth = 0;
  for (const Token& token : scan(text)) {
    if (depth == 0 && opens_bracket(token.kind)) {
      // Only a brace opens a block. Other brackets are those of an address or an expression.
      in_argument = in_argument || token.kind != TokenKind::open_brace;
      if (!in_argument) blocks.push_back({next.begin, token.end, std::exchange(next.header, {})});
    }
    if (opens_bracket(token.kind)) ++depth;
    if (depth != 0) {
      if (closes_bracket(token.kind)) --depth;
      if (!in_argument) blocks.back().end = token.end;
    } else if (ends_line(token.kind)) {
      next = {.begin = token.end};
      in_argument = false;
    } else if (token.kind == TokenKind::assign) {
      in_argument = true;
    } else if (token.kind != TokenKind::comment && !in_argument) {
      const bool starts_word = token.kind == TokenKind::name || token.kind == TokenKind::open_quote;
      if (starts_word && !next.header.empty()) next.header += ' ';
      next.header += token.in(text);
    }
  }
  return blocks;
}

std::string json_path_around(const Expression* node, std::uint32_t offset) {
  const auto ends_before = [offset](const Expression* item) { return item->range.end <= offset; };
  const auto surrounds = [&](const Expression* item) {
    return (item->kind == NodeKind::object || item->kind == NodeKind::tuple) &&
           item->range.begin <= offset && !ends_before(item);
  };
  std::string path;
  while (surrounds(node)) {
    if (node->kind == NodeKind::object) {
      const std::vector<Pair>& items = node->as<ObjectNode>().items;
      const auto found = std::ranges::partition_point(items, ends_before, &Pair::value);
      if (found == items.end() || !surrounds(found->value)) break;
      path.append(path.empty() ? "" : ".").append(found->key->constant.as_string());
      node = found->value;
    } else {
      const std::vector<const Expression*>& items = node->as<ListNode>().items;
      const auto found = std::ranges::partition_point(items, ends_before);
      if (found == items.end() || !surrounds(*found)) break;
      path += fmt::format("[{}]", found - items.begin());
      node = *found;
    }
  }
  return path;
}

/// The structure of one file, read once for any number of questions.
class Outline {
 public:
  explicit Outline(const SourceFile& source) : source_(source.weak_from_this()) {
    if (source.name().ends_with(".json")) {
      Diagnostics ignored;
      json_root_ = parse_json_value(source, arena_, ignored);
    } else {
      blocks_ = top_level_blocks(source.text());
    }
  }

  [[nodiscard]] bool is_of(const SourceFile& source) const {
    return source_.lock().get() == &source;
  }

  [[nodiscard]] std::string around(std::uint32_t offset) const {
    if (json_root_ != nullptr) return json_path_around(json_root_, offset);
    const auto found = std::ranges::upper_bound(blocks_, offset, {}, &BlockExtent::end);
    return found != blocks_.end() && found->begin <= offset ? found->header : "";
  }

 private:
  std::weak_ptr<const SourceFile> source_;
  std::vector<BlockExtent> blocks_;
  Arena arena_;
  const Expression* json_root_ = nullptr;
};

}  // namespace

std::string enclosing_block(const SourceFile& source, std::uint32_t offset) {
  for (const std::string_view ending :
       {".py", ".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".go"}) {
    if (source.name().ends_with(ending)) return {};  // A program that uses an SDK.
  }
  // Diagnostics are sorted by file, so keeping the last outline is enough to read each only once.
  thread_local std::unique_ptr<const Outline> last;
  if (!last || !last->is_of(source)) last = std::make_unique<Outline>(source);
  return last->around(offset);
}

}  // namespace loam::hcl
