#include <algorithm>
#include <numeric>

#include "hcl/native/parser.h"

namespace loam::hcl {
namespace {

constexpr std::string_view invalid_loop = "Invalid 'for' expression";

void report_loop_syntax(Cursor& cursor, std::string_view summary, const Range& start,
                        const Range& subject, std::string cause) {
  cursor.first_error("invalid-for"_code, std::string(summary), subject)
      .within(start.through(subject))
      .because(std::move(cause))
      .fix(summary == invalid_loop
               ? "Write [for v in list : result] or {for k, v in map : key => result}. An object "
                 "key that is named for needs quotes."
               : "Write %{ for v in list } or %{ for k, v in map }.");
}

void report_unclosed_object(Cursor& cursor, const ObjectNode& node) {
  cursor
      .first_error("unclosed-object"_code, "Unterminated object constructor expression",
                   first_byte(node.range))
      .because("The input ends before this object does.")
      .fix("Add the closing brace.");
}

/// A bare name as a key is that name, and no reference.
void read_as_key(Expression& key) {
  if (key.kind != NodeKind::reference) return;
  const std::vector<Step>& steps = key.as<ReferenceNode>().traversal.steps;
  if (steps.size() == 1) key.fold(steps[0].step.key);
}

void fold_tuple(ListNode& node) {
  if (!std::ranges::all_of(node.items, &Expression::is_constant)) return;
  std::vector<Value> values;
  values.reserve(node.items.size());
  for (const Expression* item : node.items) values.push_back(item->constant);
  node.fold(Value::tuple(std::move(values)));
}

/// Sorts constant keys now, so that no evaluation has to.
void fix_shape(ObjectNode& node) {
  const auto name_of = [&](std::uint32_t item) {
    return node.items[item].key->constant.as_string();
  };
  std::vector<std::uint32_t> order(node.items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, name_of);
  std::vector<TypeAttribute> names;
  node.places.resize(order.size());
  for (const std::uint32_t item : order) {
    if (names.empty() || names.back().name != name_of(item)) {
      names.push_back({std::string(name_of(item))});
    }
    node.places[item] = static_cast<std::uint32_t>(names.size() - 1);
  }
  node.shape = Type::object(std::move(names));
}

void fold_object(ObjectNode& node) {
  const auto has_plain_key = [](const Pair& item) {
    return item.key->constant.is(TypeKind::string);
  };
  if (!std::ranges::all_of(node.items, has_plain_key)) return;
  if (!std::ranges::all_of(node.items, &Expression::is_constant, &Pair::value)) {
    return fix_shape(node);
  }
  std::vector<Value::Entry> entries;
  entries.reserve(node.items.size());
  for (const Pair& item : node.items) {
    entries.emplace_back(item.key->constant.as_string(), item.value->constant);
  }
  node.fold(Value::object(std::move(entries)));
}

}  // namespace

Expression* Parser::tuple() {
  const Range start = in_.range(in_.read());
  const Cursor::Lines lines(in_, false);
  if (in_.at_word("for")) return loop(start, close_bracket);

  auto* node = arena_.make<ListNode>(NodeKind::tuple, start);
  while (!in_.accept(close_bracket)) {
    const std::size_t errors = in_.error_count();
    node->items.push_back(expression());
    if (!in_.lost_since(errors) && (in_.at(close_bracket) || in_.accept(comma))) continue;
    if (in_.at(end)) {
      in_.first_error("unclosed-tuple"_code, "Unterminated tuple constructor expression", start)
          .because("The input ends before this list does.")
          .fix("Add the closing bracket.");
    } else {
      in_.first_error("missing-item-separator"_code, "Missing item separator", in_.next_range())
          .within(start.through(in_.next_range()))
          .because("The item before this is complete, and the list is still open.")
          .fix("Add a comma after that item, or the closing bracket.");
    }
    in_.recover_after(close_bracket);
    break;
  }
  node->range = in_.since(start);
  fold_tuple(*node);
  return node;
}

Expression* Parser::object() {
  const Range start = in_.range(in_.read());
  if (const Cursor::Lines lines(in_, false); in_.at_word("for")) return loop(start, close_brace);

  const Cursor::Lines lines(in_, true);
  auto* node = arena_.make<ObjectNode>(NodeKind::object, start);
  while (!in_.accept(close_brace)) {
    if (in_.accept(newline) || object_item(*node)) continue;
    in_.recover_after(close_brace);
    break;
  }
  node->range = in_.since(start);
  fold_object(*node);
  return node;
}

bool Parser::object_item(ObjectNode& node) {
  const auto misplaced = [&](Code code, std::string summary, std::string cause, std::string fix) {
    if (in_.at(end)) {
      report_unclosed_object(in_, node);
    } else {
      in_.first_error(code, std::move(summary), in_.next_range())
          .within(node.range.through(in_.next_range()))
          .because(std::move(cause))
          .fix(std::move(fix));
    }
    return false;
  };
  const std::size_t errors = in_.error_count();
  Expression* key = expression();
  if (in_.lost_since(errors)) return false;
  read_as_key(*key);
  if (!in_.accept(assign) && !in_.accept(colon)) {
    const bool alone = in_.at(newline) || in_.at(comma);
    return misplaced("missing-object-value"_code,
                     alone ? "Missing attribute value" : "Missing key/value separator",
                     "Each key of an object is followed by an equals sign and a value.",
                     "Write key = value, with the key in quotes if it is more than one word.");
  }
  node.items.push_back({key, expression()});
  if (in_.lost_since(errors)) return false;
  return in_.at(close_brace) || in_.accept(comma) || in_.accept(newline) ||
         misplaced("missing-attribute-separator"_code, "Missing attribute separator",
                   "The value before this is complete, and the object is still open.",
                   "Add a comma, a line break or the closing brace.");
}

LoopNode* Parser::loop_header(const Range& start, std::string_view summary) {
  const auto expected = [&](std::string cause) {
    report_loop_syntax(in_, summary, start, in_.next_range(), std::move(cause));
    return nullptr;
  };
  if (!in_.at(name)) return expected("A name for each element must follow \"for\".");
  Value key_name;
  Value value_name = name_value(in_.read());
  if (in_.accept(comma)) {
    if (!in_.at(name)) return expected("A second name must follow the comma.");
    key_name = std::exchange(value_name, name_value(in_.read()));
  }
  if (!in_.at_word("in")) return expected("The word \"in\" must follow the one or two names.");
  in_.read();

  const std::size_t errors = in_.error_count();
  auto* node = arena_.make<LoopNode>(NodeKind::loop, start);
  node->collection = expression();
  if (in_.lost_since(errors)) return nullptr;
  node->binds_key = !key_name.is_null();
  bound_.push_back(std::move(key_name));
  bound_.push_back(std::move(value_name));
  return node;
}

Expression* Parser::loop(const Range& start, TokenKind closer) {
  in_.read();
  LoopNode* node = loop_header(start, invalid_loop);
  const bool complete = node != nullptr && loop_body(*node, closer);
  if (node != nullptr) unbind();
  if (!complete) {
    in_.recover_after(closer);
    return arena_.placeholder(in_.since(start));
  }
  node->range = in_.since(start);
  return node;
}

bool Parser::loop_body(LoopNode& node, TokenKind closer) {
  const auto wrong = [&](const Range& subject, std::string cause) {
    report_loop_syntax(in_, invalid_loop, node.range, subject, std::move(cause));
    return false;
  };
  if (!in_.accept(colon)) return wrong(in_.next_range(), "A colon must follow the collection.");
  const std::size_t errors = in_.error_count();
  node.value = expression();
  if (in_.accept(arrow)) node.key = std::exchange(node.value, expression());
  if (in_.lost_since(errors)) return false;
  const Range after_value = in_.next_range();
  node.groups = in_.accept(ellipsis);
  if (in_.at_word("if")) {
    in_.read();
    node.condition = expression();
    if (in_.lost_since(errors)) return false;
  }
  if (!in_.accept(closer)) return wrong(in_.next_range(), "The expression should close here.");

  if (closer == close_brace) {
    if (node.key == nullptr) wrong(node.value->range, "In braces, each result needs a key.");
    return true;
  }
  if (node.key != nullptr) wrong(node.key->range, "In brackets, results have no keys.");
  if (node.groups) wrong(after_value, "Only results with keys can be grouped with \"...\".");
  return true;
}

}  // namespace loam::hcl
