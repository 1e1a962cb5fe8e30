#include "config/input.h"

#include <fmt/core.h>

namespace loam::config {
namespace {

std::string origin_words(const Variable& variable, const Input& input) {
  switch (input.origin) {
    case Input::Origin::flag: return " with -var";
    case Input::Origin::environment: return " in TF_VAR_" + variable.name;
    case Input::Origin::prompt: return " at the prompt";
    case Input::Origin::plan: return " in the saved plan";
    case Input::Origin::caller:
    case Input::Origin::file: break;
  }
  return input.range ? " at " + input.range.place() : "";
}

std::optional<Value> convert_input(const Variable& variable, const Input& input,
                                   const std::string& address, Diagnostics& diagnostics) {
  ValueResult converted = variable.constraint.apply(input.value);
  if (converted) return *std::move(converted);
  // The path to the wrong part may hold the keys of a secret.
  const bool secret = variable.sensitive || input.value.deep_marks() != Marks::none;
  diagnostics.error("invalid-variable-value"_code, "Invalid value for input variable")
      .at(variable.range)
      .because(fmt::format("The value given for {}{} does not fit its type{}.", address,
                           origin_words(variable, input),
                           secret ? "" : ": " + converted.error().text()))
      .fix(fmt::format("Give a value of type {}.", hcl::type_text(variable.constraint.type)));
  return std::nullopt;
}

}  // namespace

Value settle_variable(const Variable& variable, const Input* input, const std::string& address,
                      Diagnostics& diagnostics) {
  const Marks marks = (variable.sensitive ? Marks::sensitive : Marks::none) |
                      (variable.ephemeral ? Marks::ephemeral : Marks::none);
  const auto unknown = [&] {
    return Value::unknown(variable.constraint.type.without_optionals()).marked(marks);
  };
  if (input != nullptr) {
    const auto value = convert_input(variable, *input, address, diagnostics);
    if (!value) return unknown();
    if (variable.nullable || !value->is_null()) return value->marked(marks);
  }
  if (variable.default_value) return variable.default_value->marked(marks);
  diagnostics.error("required-variable"_code, "Required variable not set")
      .at(input != nullptr && input->range ? input->range : variable.range)
      .because(input == nullptr
                   ? fmt::format("{} has no default and was given no value.", address)
                   : fmt::format("{} was given null{}, but it has nullable = false and no default.",
                                 address, origin_words(variable, *input)))
      .fix("Give it a value.");
  return unknown();
}

}  // namespace loam::config
