#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/unicode.h"
#include "hcl/json/json_syntax.h"
#include "hcl/json/string_node.h"

namespace loam::hcl {
namespace {

class JsonParser {
 public:
  JsonParser(const SourceFile& source, Arena& arena, Diagnostics& diagnostics)
      : source_(source), text_(source.text()), arena_(arena), diagnostics_(diagnostics) {}

  const Expression* document() {
    const Expression* root = value(0);
    if (root == nullptr || (peek() == '\0' && at_end())) return root;
    return refuse("Extraneous data after value", here(), "The file's one value ends before this.");
  }

 private:
  [[nodiscard]] bool at_end() const { return at_ == text_.size(); }
  /// The next byte that is not white space, or zero at the end.
  char peek() {
    for (; !at_end(); ++at_) {
      const char next = text_[at_];
      if (next != ' ' && next != '\n' && next != '\r' && next != '\t') return next;
    }
    return '\0';
  }
  bool accept(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }
  [[nodiscard]] Range span(std::size_t begin, std::size_t stop) const {
    return {&source_, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(stop)};
  }
  [[nodiscard]] Range here() const { return span(at_, at_end() ? at_ : next_grapheme(text_, at_)); }

  std::nullptr_t refuse(std::string summary, const Range& range, std::string cause) {
    if (std::size_t offset = range.begin; offset < text_.size()) {
      std::string lookalike = explain_lookalike(next_code_point(text_, offset));
      if (!lookalike.empty()) cause = std::move(lookalike);
    }
    diagnostics_.error("invalid-json-syntax"_code, std::move(summary))
        .at(range)
        .because(std::move(cause))
        .fix("Make the file strict JSON: double quotes, no comments and no trailing commas.");
    return nullptr;
  }

  template <typename Node = Expression>
  Node* make(NodeKind kind, std::size_t begin) {
    Node* node = arena_.make<Node>(kind, span(begin, at_));
    node->json = true;
    return node;
  }

  const Expression* value(std::size_t depth) {
    const char first = peek();
    if (depth > limits::nesting) {
      report_deep_nesting(here(), diagnostics_);
      return nullptr;
    }
    if (++values_ > token_limit / 2) {
      report_dense_file(span(0, 1), diagnostics_);
      return nullptr;
    }
    if (first == '{') return object(depth);
    if (first == '[') return array(depth);
    if (first == '"') return string();
    if (std::string_view("+-.0123456789").find(first) != std::string_view::npos) return number();
    if ((first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z')) return keyword();
    return refuse(at_end()       ? "Missing value"
                  : first == '}' ? "Missing JSON value"
                  : first == ']' ? "Missing array element"
                                 : "Invalid start of value",
                  here(), "A value should start here.");
  }

  const Expression* object(std::size_t depth) {
    auto* node = make<ObjectNode>(NodeKind::object, at_++);
    while (!accept('}')) {
      if (!node->items.empty() && !separator('}', node->range)) return nullptr;
      const Expression* key = value(depth + 1);
      if (key == nullptr) return nullptr;
      if (key->kind != NodeKind::json_string) {
        return refuse("Invalid object property name", key->range, "A name must be a string.");
      }
      if (!accept(':')) {
        return refuse(peek() == '}' || peek() == ',' ? "Missing object value"
                                                     : "Missing property value colon",
                      here(), "A colon and a value must follow each name.");
      }
      const Expression* member = value(depth + 1);
      if (member == nullptr) return nullptr;
      node->items.push_back({key, member});
    }
    node->range = span(node->range.begin, at_);
    return node;
  }

  const Expression* array(std::size_t depth) {
    auto* node = make<ListNode>(NodeKind::tuple, at_++);
    while (!accept(']')) {
      if (!node->items.empty() && !separator(']', node->range)) return nullptr;
      const Expression* item = value(depth + 1);
      if (item == nullptr) return nullptr;
      node->items.push_back(item);
    }
    node->range = span(node->range.begin, at_);
    return node;
  }

  bool separator(char closer, const Range& start) {
    const bool in_object = closer == '}';
    const char found = peek();
    const Range where = here();
    if (accept(',')) {
      if (peek() != closer) return true;
      refuse(in_object ? "Trailing comma in object" : "Trailing comma in array", where,
             "No comma may follow the last item.");
    } else if (at_end()) {
      refuse("Unclosed object", span(start.begin, start.begin + 1), "The file ends inside this.");
    } else if (found == '}' || found == ']') {
      refuse(in_object ? "Mismatched braces" : "Mismatched brackets", where,
             fmt::format("What starts at {} must close with {}.", start.place(), closer));
    } else {
      // The misspelling is OpenTofu's, and summaries are interface.
      refuse(
          !in_object && found == ':' ? "Invalid array value" : "Missing attribute seperator comma",
          where, "A comma must come between items.");
    }
    return false;
  }

  const Expression* string() {
    const std::size_t begin = at_++;
    bool escapes = false;
    while (!at_end() && text_[at_] != '"' && static_cast<unsigned char>(text_[at_]) >= ' ') {
      const bool escape = text_[at_] == '\\' && at_ + 1 < text_.size();
      escapes = escapes || escape;
      at_ += escape ? 2 : 1;
    }
    if (at_end() || text_[at_] != '"') {
      return refuse("Invalid JSON string", span(begin, at_),
                    "The string meets a line end or control character before its closing quote.");
    }
    ++at_;
    std::string content(text_.substr(begin + 1, at_ - begin - 2));
    if (escapes) {
      const auto decoded = JsonDocument::parse(text_.substr(begin, at_ - begin));
      if (!decoded) {
        return refuse("Invalid JSON string", span(begin, at_), "It has an invalid escape.");
      }
      content = decoded->root().text();
    }
    auto* node = make<JsonStringNode>(NodeKind::json_string, begin);
    node->is_constant =
        content.find("${") == std::string::npos && content.find("%{") == std::string::npos;
    node->constant = Value::string(std::move(content));
    return node;
  }

  std::string_view take(std::string_view allowed) {
    const std::size_t begin = at_;
    at_ = std::min(text_.find_first_not_of(allowed, at_), text_.size());
    return text_.substr(begin, at_ - begin);
  }

  const Expression* number() {
    const std::size_t begin = at_;
    const std::string_view written = take("0123456789+-.eE");
    std::optional<Number> parsed = Number::parse(written);
    if (!parsed || !is_json_number(written)) {
      return refuse("Invalid JSON number", span(begin, at_), "JSON has no number of this form.");
    }
    return scalar(Value::number(std::move(*parsed)), begin);
  }

  const Expression* keyword() {
    const std::size_t begin = at_;
    const std::string_view word = take("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    if (word == "null") return scalar(Value::null(), begin);
    if (word == "true" || word == "false") return scalar(Value::boolean(word == "true"), begin);
    return refuse("Invalid JSON keyword", span(begin, at_),
                  "Only true, false and null are written without quotes.");
  }

  const Expression* scalar(Value constant, std::size_t begin) {
    Expression* node = make(NodeKind::literal, begin);
    node->fold(std::move(constant));
    return node;
  }

  const SourceFile& source_;
  std::string_view text_;
  Arena& arena_;
  Diagnostics& diagnostics_;
  std::size_t at_ = 0;
  std::size_t values_ = 0;
};

}  // namespace

const Expression* parse_json_value(const SourceFile& source, Arena& arena,
                                   Diagnostics& diagnostics) {
  return JsonParser(source, arena, diagnostics).document();
}

}  // namespace loam::hcl
