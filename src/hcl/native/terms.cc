#include "hcl/native/parser.h"

namespace loam::hcl {
namespace {

std::string fix_for_missing_value(const Token& token, const Range& place) {
  if (token.kind == TokenKind::newline)
    return "Write the value on this line, or wrap the whole expression in parentheses.";
  if (place.file != nullptr && Range{place.file, place.begin, place.end + 1}.text() == "<<")
    return "Start a heredoc with <<EOT, and put nothing after it on the line, not even a space.";
  return "Write a value, such as \"text\", 1, [], {} or var.name.";
}

}  // namespace

Expression* Parser::term() {
  const Token token = in_.peek();
  switch (token.kind) {
    case number: return number_literal(in_.read());
    case name:
      in_.read();
      return in_.at(open_paren) || in_.at(double_colon) ? call(token) : reference(token);
    case open_quote:
    case open_heredoc: return parse_string(*this);
    case open_paren: return parenthesised();
    case open_bracket: return tuple();
    case open_brace: return object();
    case minus:
    case bang: return unary();
    default: break;
  }
  in_.first_error("invalid-expression"_code,
                  token.kind == end ? "Missing expression" : "Invalid expression", in_.range(token))
      .because(token.kind == end       ? "The input ends where a value should start."
               : token.kind == newline ? "The line ends where a value should start."
                                       : "A value should start here, and none starts like this.")
      .fix(fix_for_missing_value(token, in_.range(token)));
  in_.start_recovery();
  return arena_.placeholder(in_.range(token));
}

Expression* Parser::number_literal(const Token& token) {
  std::optional<Number> parsed = Number::parse(in_.text(token));
  if (!parsed) {
    in_.error("invalid-number"_code, "Invalid number literal", in_.range(token))
        .because("This is not a decimal number, or its exponent is out of range.")
        .fix("If it is a version or an address, put it in double quotes.");
    return arena_.placeholder(in_.range(token));
  }
  Expression* node = arena_.make(NodeKind::literal, in_.range(token));
  node->fold(Value::number(std::move(*parsed)));
  return node;
}

Value Parser::name_value(const Token& token) {
  const auto [entry, is_new] = names_.try_emplace(in_.text(token));
  if (is_new) entry->second = Value::string(std::string(entry->first));
  return entry->second;
}

Expression* Parser::reference(const Token& token) {
  auto* node = arena_.make<ReferenceNode>(NodeKind::reference, in_.range(token));
  if (in_.at(dot)) node->traversal.steps.reserve(3);
  node->traversal.steps.push_back({{PathStep::Kind::attribute, name_value(token)}, node->range});
  const std::string_view word = node->traversal.root();
  if (word == "true" || word == "false") {
    node->fold(Value::boolean(word == "true"));
  } else if (word == "null") {
    node->fold(Value::null());
  } else {
    for (std::uint32_t slot = 0; slot < bound_.size(); ++slot) {
      if (bound_[slot].as_string() == word) node->slot = slot;
    }
  }
  return node;
}

Expression* Parser::parenthesised() {
  const Range start = in_.range(in_.read());
  const Cursor::Lines lines(in_, false);
  const std::size_t errors = in_.error_count();
  Expression* inner = expression();
  if (in_.error_count() > errors) {
    in_.recover_after(close_paren);
    return inner;
  }
  if (!in_.at(close_paren)) {
    in_.error("unbalanced-parentheses"_code, "Unbalanced parentheses", in_.next_range())
        .within(start.through(in_.next_range()))
        .because("The expression in parentheses is complete, but they do not close here.")
        .fix("Add the closing parenthesis, or the missing operator.");
    in_.start_recovery();
  }
  in_.read();
  auto* node = arena_.make<WrapperNode>(NodeKind::parentheses, in_.since(start));
  node->inner = inner;
  if (inner->is_constant) node->fold(inner->constant);
  return node;
}

Expression* Parser::call(const Token& first) {
  auto* node = arena_.make<CallNode>(NodeKind::call, in_.range(first));
  node->name = in_.text(first);
  if (!function_name(*node)) {
    while (!in_.accept(open_paren) && !in_.at(end)) in_.read();
    in_.recover_after(close_paren);
    return arena_.placeholder(node->range);
  }
  node->opening = in_.since(node->range);
  call_arguments(*node);
  node->range = in_.since(node->range);
  return node;
}

bool Parser::function_name(CallNode& node) {
  const auto malformed = [&](std::string summary) {
    in_.error("invalid-function-name"_code, std::move(summary), in_.next_range())
        .within(node.range.through(in_.next_range()))
        .because("The :: separator belongs in the name of a function that is being called.")
        .fix("Write the call as provider::name::function(arguments).");
    return false;
  };
  while (in_.accept(double_colon)) {
    if (!in_.at(name)) return malformed("Missing function name");
    node.name.append("::").append(in_.text(in_.read()));
  }
  node.name_range = in_.since(node.range);
  return in_.accept(open_paren) || malformed("Missing open parenthesis");
}

void Parser::call_arguments(CallNode& node) {
  const Cursor::Lines lines(in_, false);
  while (!in_.accept(close_paren)) {
    const std::size_t errors = in_.error_count();
    node.arguments.push_back(expression());
    if (in_.lost_since(errors)) return in_.recover_after(close_paren);
    const Token separator = in_.read();
    const Range where = in_.range(separator);
    if (separator.kind == close_paren) return;
    if (separator.kind == comma) continue;
    if (separator.kind == ellipsis) {
      node.expands_last = true;
      if (in_.accept(close_paren)) return;
      in_.first_error("expansion-not-last"_code, "Missing closing parenthesis", where)
          .within(node.range.through(where))
          .because("Only the last argument can be expanded with \"...\".")
          .fix("Close the call right after it, or join the lists with concat.");
    } else if (separator.kind == end) {
      in_.error("unclosed-call"_code, "Unterminated function call", node.opening)
          .because("The input ends before this call does.")
          .fix("Add the closing parenthesis.");
    } else {
      in_.error("missing-argument-separator"_code, "Missing argument separator", where)
          .within(node.range.through(where))
          .because("The argument before this is complete, and the call is still open.")
          .fix("Add a comma or the closing parenthesis.");
    }
    return in_.recover_after(close_paren);
  }
}

}  // namespace loam::hcl
