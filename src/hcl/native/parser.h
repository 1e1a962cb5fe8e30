#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "hcl/body.h"
#include "hcl/native/cursor.h"
#include "hcl/tree.h"

namespace loam::hcl {

/// Parses expressions in native syntax. Each rule gives a node even after an error.
class Parser {
 public:
  Parser(Cursor& cursor, Arena& arena) : in_(cursor), arena_(arena) {}

  Expression* expression();

 private:
  friend class TemplateParser;
  using enum TokenKind;

  // operators.cc
  Expression* binary(int loosest);
  Expression* unary();

  // terms.cc
  Expression* term();
  Expression* number_literal(const Token& token);
  Expression* reference(const Token& token);
  Expression* parenthesised();
  Expression* call(const Token& first);
  bool function_name(CallNode& node);
  void call_arguments(CallNode& node);
  Value name_value(const Token& token);

  // suffixes.cc
  Expression* term_with_suffixes();
  void dot_suffix(std::vector<Suffix>& suffixes);
  void attribute_splat(const Range& marker, std::vector<Suffix>& suffixes);
  std::optional<Suffix> step_after_dot(const Range& dot_range);
  Suffix bracket_suffix();

  // collections.cc
  Expression* tuple();
  Expression* object();
  bool object_item(ObjectNode& node);
  Expression* loop(const Range& start, TokenKind closer);
  bool loop_body(LoopNode& node, TokenKind closer);
  /// Reads `key, value in collection` and binds the names, until `unbind`. Nothing on failure.
  LoopNode* loop_header(const Range& start, std::string_view summary);
  void unbind() { bound_.resize(bound_.size() - 2); }

  Cursor& in_;
  Arena& arena_;
  std::vector<Value> bound_;                           // The names in the evaluator's slots.
  std::unordered_map<std::string_view, Value> names_;  // Each name is stored once.
};

/// Parses a quoted string or heredoc at the cursor.
Expression* parse_string(Parser& parser);
/// Parses all of the input as a template.
Expression* parse_bare_template(Parser& parser);
/// Parses all of the input as a body.
BodyPtr parse_file_body(Cursor& cursor, Arena& arena);

/// Appends the meaning of a `quoted_text` or `raw_text` token.
void append_unescaped(std::string& out, const Token& token, Cursor& cursor);

/// Parses a whole file that has been scanned.
BodyPtr parse_tokens(const SourceFile& source, const std::vector<Token>& tokens, Arena& arena,
                     Diagnostics& diagnostics);
/// Scans and parses all of `input`: an expression if `mode` is `code`, or else a template.
const Expression* parse_input(const Input& input, ScanMode mode, Arena& arena,
                              Diagnostics& diagnostics);

}  // namespace loam::hcl
