#include "functions/examples.h"

#include <gtest/gtest.h>

#include "base/strings.h"
#include "hcl/parse.h"
#include "hcl/type_constraint.h"
#include "support/support.h"

namespace loam::test {
namespace {

std::string shown(const Value& value) {
  if (value.is_sensitive()) return "*" + shown(value.unmarked());
  if (!value.is_known()) return "?" + hcl::type_text(value.type());
  if (value.is_null()) return "null";
  if (value.is(TypeKind::string)) return quote(value.as_string());
  if (value.is(TypeKind::number)) return value.as_number().text();
  if (value.is(TypeKind::boolean)) return value.is_true() ? "true" : "false";

  const bool keyed = value.type().is_keyed();
  std::vector<std::string> members;
  members.reserve(value.size());
  for (std::size_t i = 0; i < value.size(); ++i) {
    members.push_back((keyed ? std::string(value.key(i)) + "=" : "") + shown(value.elements()[i]));
  }
  const std::string name = value.type().friendly_name();
  return (value.type().is_collection() ? name.substr(0, name.find(' ')) : "") +
         (keyed ? "{" : "[") + join(members, ", ") + (keyed ? "}" : "]");
}

}  // namespace

Value evaluate_call(std::string_view expression, const functions::Context& context,
                    Diagnostics& diagnostics) {
  const functions::Library library(context);
  const functions::FunctionScope functions(library);
  hcl::ChildScope scope(functions);
  scope.bind("secret", Value::string("hunter2").marked(Marks::ephemeral));
  scope.bind("some_string", Value::unknown(Type::string()));
  scope.bind("some_number", Value::unknown(Type::number()));
  scope.bind("some_bool", Value::unknown(Type::boolean()));
  scope.bind("some_list", Value::unknown(Type::list(Type::string())));
  scope.bind("some_map", Value::unknown(Type::map(Type::string())));
  scope.bind("some_object",
             Value::unknown(Type::object({{"id", Type::string()}, {"port", Type::number()}})));
  scope.bind("some_tuple", Value::unknown(Type::tuple({Type::string(), Type::number()})));
  scope.bind("something", Value::unknown());
  const hcl::File file = hcl::parse_expression(source(std::string(expression)), diagnostics);
  return hcl::evaluate(*file.expression, scope, diagnostics);
}

std::string outcome(std::string_view expression, const functions::Context& context) {
  Diagnostics diagnostics;
  const Value value = evaluate_call(expression, context, diagnostics);
  return diagnostics.empty() ? shown(value) : diagnostics.begin()->summary;
}

std::string complaint(std::string_view expression, const functions::Context& context) {
  Diagnostics diagnostics;
  const Value value = evaluate_call(expression, context, diagnostics);
  if (!diagnostics.empty()) return diagnostics.begin()->detail;
  ADD_FAILURE() << expression << " gave " << shown(value).substr(0, 100);
  return "";
}

void expect_examples(std::initializer_list<Example> examples, const functions::Context& context) {
  for (const Example& example : examples) {
    EXPECT_EQ(outcome(example.expression, context), example.result) << example.expression;
  }
}

}  // namespace loam::test
