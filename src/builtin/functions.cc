#include "builtin/functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "base/unicode.h"
#include "hcl/parse.h"
#include "hcl/write.h"

namespace loam::builtin {
namespace {

Value encode_expr(const Value& value) {
  return Value::string(hcl::write_literal(value, hcl::ForKey::bare));
}

Value encode_tfvars(const Value& variables) {
  if (!variables.is(TypeKind::object)) throw hcl::CallError("the argument must be an object");
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (!is_identifier(variables.key(i))) {
      throw hcl::CallError("each key must be a valid name for a variable");
    }
  }
  return Value::string(hcl::write_assignments(variables, hcl::ForKey::bare));
}

Value decode_tfvars(const Value& text) {
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_native(
      std::make_shared<SourceFile>("tfvars", std::string(text.as_string())), diagnostics);
  std::vector<Value::Entry> entries;
  for (const hcl::Attribute& attribute : file.body->attributes(diagnostics)) {
    entries.emplace_back(attribute.name,
                         hcl::evaluate_constant(*attribute.expression, diagnostics));
  }
  for (const Diagnostic& problem : diagnostics) {
    if (!problem.is_error()) continue;
    throw hcl::CallError(fmt::format("line {} of the text is not valid in a variables file: {}",
                                     file.source->position(problem.range.begin).line,
                                     problem.summary));
  }
  return Value::object(std::move(entries));
}

struct BuiltinFunction {
  std::string_view name;
  const char* description;
  const char* parameter;
  const char* parameter_description;
  bool encodes;  // From any value to a string; the other way round if false.
  Value (*run)(const Value&);
};

constexpr std::array<BuiltinFunction, 3> builtin_functions = {{
    {"decode_tfvars", "Reads the text of a variables file as an object.", "content",
     "The text of a .tfvars file.", false, decode_tfvars},
    {"encode_expr", "Writes a value as an expression in native syntax.", "expr",
     "The value to write.", true, encode_expr},
    {"encode_tfvars", "Writes an object as the text of a variables file.", "input",
     "An object whose keys are names of variables.", true, encode_tfvars},
}};

}  // namespace

std::vector<hcl::Function> function_signatures() {
  std::vector<hcl::Function> signatures;
  signatures.reserve(builtin_functions.size());
  for (const BuiltinFunction& function : builtin_functions) {
    const Type takes = function.encodes ? Type::dynamic() : Type::string();
    signatures.push_back({
        .name = std::string(function.name),
        .description = function.description,
        .parameters = {{function.parameter, takes, function.parameter_description}},
        .returns = function.encodes ? Type::string() : Type::dynamic(),
    });
  }
  return signatures;
}

Value call_function(std::string_view name, std::span<const Value> arguments) {
  const auto* function = std::ranges::find(builtin_functions, name, &BuiltinFunction::name);
  if (function == builtin_functions.end() || arguments.size() != 1) {
    throw hcl::CallError(fmt::format("there is no function {} of one argument", quote(name)));
  }
  if (!arguments[0].is_wholly_known()) {
    throw hcl::CallError("part of the argument is not known until the apply");
  }
  return function->run(arguments[0]);
}

}  // namespace loam::builtin
