// `variable`, `locals` and `output` blocks.

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "config/reading.h"

namespace loam::config {
namespace {

void check_variable_name(const hcl::Block& block, Diagnostics& diagnostics) {
  static constexpr std::string_view reserved[] = {
      "source",    "version", "providers", "count",      "for_each",
      "lifecycle", "locals",  "provider",  "depends_on", "_"};
  const std::string& name = block.labels[0];
  check_name(name, block.label_ranges[0], "Invalid variable name", diagnostics);
  if (std::ranges::count(reserved, name) == 0) return;
  diagnostics.error("reserved-variable-name"_code, "Invalid variable name")
      .at(block.label_ranges[0])
      .because(fmt::format("{} has a meaning of its own in module blocks.", quote(name)))
      .fix("Choose another name.");
}

hcl::TypeConstraint read_variable_type(const Expression& expression, Diagnostics& diagnostics) {
  if (const auto quoted = hcl::as_quoted(expression)) {
    const bool collection = *quoted == "list" || *quoted == "map";
    const bool once_valid = collection || *quoted == "string";
    diagnostics
        .error("quoted-type"_code,
               once_valid ? "Invalid quoted type constraints" : "Invalid legacy variable type hint")
        .at(hcl::range_of(expression))
        .because("Types have been written without quotes since Terraform 0.12.")
        .fix(collection
                 ? fmt::format(
                       "Write {}(string), or another type of element; or run \"loam migrate .\".",
                       *quoted)
                 : "Remove the quotes, or run \"loam migrate .\".");
    return {};
  }
  const std::string_view keyword = hcl::as_keyword(expression);
  if (keyword == "list") return {Type::list(Type::dynamic())};
  if (keyword == "map") return {Type::map(Type::dynamic())};
  return hcl::read_type_constraint(expression, diagnostics);
}

/// Fits the default to the type, either of which an override may just have changed.
void settle_default(Variable& variable, const Range& range, Diagnostics& diagnostics) {
  if (!variable.default_value) return;
  const auto refuse = [&](std::string cause) {
    diagnostics.error("invalid-default"_code, "Invalid default value for variable")
        .at(range)
        .because(std::move(cause))
        .fix("Change the default, or what the variable accepts.");
    variable.default_value = Value::unknown();
  };
  const ValueResult converted = variable.constraint.apply(*variable.default_value);
  if (!converted) {
    refuse(fmt::format("The default does not fit the type {}: {}.",
                       hcl::type_text(variable.constraint.type), converted.error().text()));
  } else if (converted->is_null() && !variable.nullable) {
    refuse("The default is null, but the variable has nullable = false.");
  } else {
    variable.default_value = *converted;
  }
}

void read_validation(const hcl::Block& block, Variable& variable, Reading& reading) {
  const std::size_t before = variable.validations.size();
  read_condition(block, variable.validations, reading);
  if (variable.validations.size() == before) return;
  const Expression& condition = *variable.validations.back().condition;
  hcl::Uses uses;
  hcl::collect_uses(condition, uses);
  const auto is_this_variable = [&](const hcl::Traversal* use) {
    return use->root() == "var" && use->steps.size() > 1 && use->steps[1].name() == variable.name;
  };
  if (std::ranges::any_of(uses.traversals, is_this_variable)) return;
  reading.diagnostics.error("validation-of-another"_code, "Invalid variable validation condition")
      .at(hcl::range_of(condition))
      .because(fmt::format("This condition does not look at var.{}.", variable.name))
      .fix("Refer to the variable, or move the rule to what it does check.");
}

void report_blank_deprecation(std::string summary, const Range& range, Diagnostics& diagnostics) {
  diagnostics.error("blank-deprecation"_code, std::move(summary))
      .at(range)
      .because("The deprecated argument is the message that users of the module will see.")
      .fix("Say what to use instead, or remove the argument.");
}

}  // namespace

void read_variable(const hcl::Block& block, Reading& reading) {
  static const hcl::BodyRules rules{{{"description"},
                                     {"default"},
                                     {"type"},
                                     {"sensitive"},
                                     {"ephemeral"},
                                     {"deprecated"},
                                     {"nullable"}},
                                    {{"validation"}}};
  Diagnostics& diagnostics = reading.diagnostics;
  const hcl::Content content = block.body->content(rules, diagnostics);
  check_variable_name(block, diagnostics);
  Variable spare;
  Variable& variable = declare(
      reading.module.variables, block.labels[0], spare, block.header,
      {"Duplicate variable declaration", "Missing base variable declaration to override"}, reading);
  variable.name = block.labels[0];
  read_constant(content.find("description"), variable.description, diagnostics);
  read_constant(content.find("sensitive"), variable.sensitive, diagnostics);
  read_constant(content.find("ephemeral"), variable.ephemeral, diagnostics);
  read_constant(content.find("nullable"), variable.nullable, diagnostics);
  if (read_constant(content.find("deprecated"), variable.deprecated, diagnostics) &&
      trim(variable.deprecated).empty()) {
    report_blank_deprecation("Invalid `deprecated` value", block.label_ranges[0], diagnostics);
  }
  if (const auto* type = content.find("type")) {
    variable.constraint = read_variable_type(*type->expression, diagnostics);
    variable.parsed_as_expression = !variable.constraint.type.is_primitive();
  }
  Range blamed = block.header;
  if (const auto* given = content.find("default")) {
    variable.default_value = hcl::evaluate_constant(*given->expression, diagnostics);
    if (!reading.overriding) blamed = hcl::range_of(*given->expression);
  }
  settle_default(variable, blamed, diagnostics);
  for (const hcl::Block& inner : content.blocks) read_validation(inner, variable, reading);
}

void read_locals(const hcl::Block& block, Reading& reading) {
  for (const hcl::Attribute& attribute : block.body->attributes(reading.diagnostics)) {
    check_name(attribute.name, attribute.name_range, "Invalid local value name",
               reading.diagnostics);
    Local spare;
    declare(reading.module.locals, attribute.name, spare, attribute.range,
            {"Duplicate local value definition", "Missing base local value definition to override"},
            reading) = {attribute.name, attribute.expression, attribute.range};
  }
}

void read_output(const hcl::Block& block, Reading& reading) {
  const hcl::BodyRules rules{{{"value", !reading.overriding},
                              {"description"},
                              {"depends_on"},
                              {"sensitive"},
                              {"ephemeral"},
                              {"deprecated"}},
                             {{"precondition"}, {"postcondition"}}};
  Diagnostics& diagnostics = reading.diagnostics;
  const hcl::Content content = block.body->content(rules, diagnostics);
  check_name(block.labels[0], block.label_ranges[0], "Invalid output name", diagnostics);
  Output spare;
  Output& output = declare(
      reading.module.outputs, block.labels[0], spare, block.header,
      {"Duplicate output definition", "Missing base output definition to override"}, reading);
  output.name = block.labels[0];
  read_expression(content.find("value"), output.expression);
  read_constant(content.find("description"), output.description, diagnostics);
  read_constant(content.find("sensitive"), output.sensitive, diagnostics);
  read_constant(content.find("ephemeral"), output.ephemeral, diagnostics);
  const hcl::Attribute* deprecated = content.find("deprecated");
  if (read_constant(deprecated, output.deprecated, diagnostics) &&
      trim(output.deprecated).empty()) {
    report_blank_deprecation("Invalid `deprecated` attribute",
                             hcl::range_of(*deprecated->expression), diagnostics);
  }
  read_depends_on(content, output.depends_on, reading);
  for (const hcl::Block& inner : content.blocks) {
    if (inner.type == "precondition") {
      read_condition(inner, output.preconditions, reading);
      continue;
    }
    diagnostics.error("output-postcondition"_code, "Postconditions are not allowed")
        .at(inner.type_range)
        .because("An output has no effect that could be checked afterwards.")
        .fix("Use a precondition block.");
  }
}

}  // namespace loam::config
