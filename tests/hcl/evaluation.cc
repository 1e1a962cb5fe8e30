#include "evaluation.h"

#include "base/strings.h"
#include "hcl/parse.h"
#include "hcl/type_constraint.h"
#include "support/support.h"

namespace loam::test {

Names::Names() {
  const Type string = Type::string();
  const Value a = Value::string("a");
  const Value b = Value::string("b");
  const Value item = Value::object({{"id", a}});
  const Value secret = Value::string("hunter2");
  bind("u", Value::object({{"str", Value::unknown(string)},
                           {"num", Value::unknown(Type::number())},
                           {"bool", Value::unknown(Type::boolean())},
                           {"list", Value::unknown(Type::list(string))},
                           {"objects", Value::unknown(Type::list(item.type()))},
                           {"any", Value::unknown()}}));
  bind("v", Value::object({{"list", Value::list(string, {b, a})},
                           {"set", Value::set(string, {b, a})},
                           {"map", Value::map(string, {{"name", a}})},
                           {"objects", Value::list(item.type(), {item, item})},
                           {"no_list", Value::null(Type::list(string))}}));
  bind("s", Value::object({{"str", secret.marked(Marks::sensitive)},
                           {"list", Value::list(string, {secret, secret}).marked(Marks::sensitive)},
                           {"map", Value::object({{"hunter2", Value::object({{"k", secret}})}})
                                       .marked(Marks::sensitive)}}));

  const hcl::Parameter anything{.name = "value"};
  functions_.push_back(
      {.name = "try", .variadic = anything, .form = hcl::Function::Form::try_each});
  functions_.push_back(
      {.name = "can", .parameters = {anything}, .form = hcl::Function::Form::can_evaluate});
  functions_.push_back({.name = "cat",
                        .parameters = {{"first", string}},
                        .variadic = hcl::Parameter{"more", string},
                        .returns = string,
                        .never_null = true,
                        .run = [](const hcl::Call& call) {
                          std::string text;
                          for (const Value& part : call.arguments) text += part.as_string();
                          return Value::string(text);
                        }});
  functions_.push_back(
      {.name = "my::refuse", .parameters = {anything}, .run = [](const hcl::Call& call) -> Value {
         throw hcl::CallError("refused " + sketch(call[0]));
       }});
}

const hcl::Function* Names::function(std::string_view name, const Range& range,
                                     Diagnostics& diagnostics) const {
  for (const hcl::Function& function : functions_) {
    if (function.name == name) return &function;
  }
  return nothing_.function(name, range, diagnostics);
}

Value evaluate_text(std::string text, const hcl::Scope& scope, Diagnostics& diagnostics) {
  const hcl::File file = hcl::parse_expression(source(std::move(text)), diagnostics);
  if (diagnostics.has_errors()) return Value::unknown();
  return hcl::evaluate(*file.expression, scope, diagnostics);
}

std::string sketch(const Value& value) {
  if (value.is_sensitive()) return "!" + sketch(value.unmarked());
  if (!value.is_known()) return "?" + hcl::type_text(value.type());
  if (value.is_null()) return "null";
  if (value.is(TypeKind::boolean)) return value.is_true() ? "true" : "false";
  if (value.is(TypeKind::number)) return value.as_number().text();
  if (value.is(TypeKind::string)) return "'" + std::string(value.as_string()) + "'";
  const bool keyed = value.type().is_keyed();
  std::vector<std::string> parts;
  parts.reserve(value.size());
  for (std::size_t i = 0; i < value.size(); ++i) {
    parts.push_back((keyed ? std::string(value.key(i)) + " = " : "") + sketch(value.elements()[i]));
  }
  const std::string type = hcl::type_text(value.type());
  return (value.type().is_collection() ? type.substr(0, type.find('(')) : "") +
         (keyed ? "{" : "[") + join(parts, ", ") + (keyed ? "}" : "]");
}

std::string outcome(std::string text) {
  Diagnostics diagnostics;
  const Value value = evaluate_text(std::move(text), Names(), diagnostics);
  return diagnostics.empty() ? sketch(value) : join(codes(diagnostics), " ");
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  for (std::size_t i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace loam::test
