#include <fmt/core.h>

#include "base/unicode.h"
#include "hcl/eval/evaluator.h"
#include "value/convert.h"

namespace loam::hcl {

Value unknown_text_after(std::string start) {
  constexpr std::string_view never_combine = "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'";
  start = to_nfc(std::move(start));
  std::size_t last = 0;
  for (std::size_t next = 0; next < start.size(); next = next_grapheme(start, next)) last = next;
  if (last + 1 != start.size() || never_combine.find(start[last]) == std::string_view::npos) {
    start.resize(last);
  }
  return Value::unknown(Type::string(), {.not_null = true, .prefix = std::move(start)});
}

Value Evaluator::concatenation(const ListNode& node) {
  constexpr std::size_t longest_prefix = 128;
  const std::size_t errors = report_.errors;
  const Usage before = usage_;
  std::string text;
  Marks marks = Marks::none;
  bool known = true;
  for (const Expression* part : node.items) {
    const Value value = evaluate(*part);
    marks |= value.marks();
    known = known && value.is_known();
    if (!value.is_known()) continue;
    if (value.is_null() || !value.type().is_primitive()) {
      fail("invalid-interpolation"_code, "Invalid template interpolation value", *part)
          .within(node.range)
          .because(fmt::format("A template takes strings, numbers and bools, and this is {}.",
                               kind_in_words(value)))
          .fix(value.is_null() ? "Give it a default with coalesce or a conditional."
                               : "Turn it into text with join or jsonencode.");
    } else if (known) {
      const Value piece = value.is(TypeKind::string) ? value : *convert(value, Type::string());
      usage_ = before;
      if (!spend({.bytes = text.size() + piece.as_string().size()}, node)) return Value::unknown();
      text += piece.as_string();
    }
  }
  if (known) return Value::string(std::move(text)).marked(marks);
  if (report_.errors != errors) return Value::unknown(Type::string()).marked(marks);
  if (text.size() > longest_prefix) {
    text.resize(valid_utf8_length(std::string_view(text).substr(0, longest_prefix)));
  }
  return unknown_text_after(std::move(text)).marked(marks);
}

Value Evaluator::repetition(const WrapperNode& node) {
  const Usage before = usage_;
  const Value pieces = evaluate(*node.inner);
  if (!pieces.is_wholly_known()) return Value::unknown(Type::string());
  std::size_t size = 0;
  for (const Value& piece : pieces.elements()) size += piece.as_string().size();
  usage_ = before;
  if (!spend({.bytes = size}, node)) return Value::unknown();
  std::string text;
  text.reserve(size);
  for (const Value& piece : pieces.elements()) text += piece.as_string();
  return Value::string(std::move(text)).marked(pieces.deep_marks());
}

}  // namespace loam::hcl
