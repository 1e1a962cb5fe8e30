#include "hcl/parse.h"

#include "hcl/json/json_syntax.h"
#include "hcl/native/parser.h"

namespace loam::hcl {
namespace {

Input whole_input(const SourceFile& source) { return {source.text(), &source}; }

void add_syntax_errors(Diagnostics found, Diagnostics& diagnostics) {
  for (Diagnostic& diagnostic : found) blame_conflict_marker(diagnostic);
  diagnostics.append(std::move(found));
}

File parse_lone(SourcePtr source, ScanMode mode, Diagnostics& diagnostics) {
  auto arena = std::make_shared<Arena>();
  const Expression* expression = parse_input(whole_input(*source), mode, *arena, diagnostics);
  return {std::move(source), std::move(arena), nullptr, expression};
}

}  // namespace

BodyPtr parse_tokens(const SourceFile& source, const std::vector<Token>& tokens, Arena& arena,
                     Diagnostics& diagnostics) {
  Diagnostics found;
  Cursor cursor(whole_input(source), tokens, found);
  BodyPtr body = parse_file_body(cursor, arena);
  add_syntax_errors(std::move(found), diagnostics);
  return body;
}

const Expression* parse_input(const Input& input, ScanMode mode, Arena& arena,
                              Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  const std::vector<Token> tokens = scan(input.text, mode);
  Cursor cursor(input, tokens, diagnostics);
  Parser parser(cursor, arena);
  if (mode == ScanMode::template_text) return parse_bare_template(parser);

  const Cursor::Lines lines(cursor, false);
  const Expression* expression = parser.expression();
  if (!cursor.at(TokenKind::end) && diagnostics.error_count() == errors) {
    cursor.error("extra-characters"_code, "Extra characters after expression", cursor.next_range())
        .because("The expression is complete before this.")
        .fix("Remove the rest, or put the whole text in double quotes.");
  }
  return expression;
}

File parse_file(SourcePtr source, Diagnostics& diagnostics) {
  const auto parse = source->name().ends_with(".json") ? parse_json : parse_native;
  return parse(std::move(source), diagnostics);
}

File parse_native(SourcePtr source, Diagnostics& diagnostics) {
  auto arena = std::make_shared<Arena>();
  BodyPtr body = parse_tokens(*source, scan(source->text()), *arena, diagnostics);
  return {std::move(source), std::move(arena), std::move(body)};
}

File parse_json(SourcePtr source, Diagnostics& diagnostics) {
  auto arena = std::make_shared<Arena>();
  Diagnostics found;
  const Expression* root = parse_json_value(*source, *arena, found);
  BodyPtr body = root != nullptr ? make_json_body(*root, found) : empty_body({source.get(), 0, 0});
  add_syntax_errors(std::move(found), diagnostics);
  return {std::move(source), std::move(arena), std::move(body)};
}

File parse_expression(SourcePtr source, Diagnostics& diagnostics) {
  return parse_lone(std::move(source), ScanMode::code, diagnostics);
}

File parse_template(SourcePtr source, Diagnostics& diagnostics) {
  return parse_lone(std::move(source), ScanMode::template_text, diagnostics);
}

bool is_unfinished(std::string_view text) {
  int open = 0;
  for (const Token& token : scan(std::string(text) + "\n")) {
    if (token.kind == TokenKind::quoted_newline) return false;
    if (opens_bracket(token.kind) || token.kind == TokenKind::open_heredoc) ++open;
    if (closes_bracket(token.kind) || token.kind == TokenKind::close_heredoc) --open;
  }
  return open > 0;
}

}  // namespace loam::hcl
