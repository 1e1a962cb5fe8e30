#include "stack/config/shape.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "functions/pattern.h"
#include "value/convert.h"

namespace loam::stack {
namespace {

using FieldKind = Field::Kind;
constexpr bool must_be_set = true;
constexpr bool has_label = true;

Field if_exists_field() {
  return {"if_exists",
          FieldKind::text,
          must_be_set,
          {"overwrite", "overwrite_terragrunt", "skip", "error"}};
}

Shape hook_shape(std::string_view type, Field own) {
  return {type,
          has_label,
          {{"commands", FieldKind::texts, must_be_set},
           {"execute", FieldKind::texts, must_be_set},
           {"working_dir"},
           {"suppress_stdout", FieldKind::flag},
           {"if", FieldKind::flag},
           std::move(own)}};
}

Shape terraform_shape() {
  return {.type = "terraform",
          .fields = {{"source"},
                     {"include_in_copy", FieldKind::texts},
                     {"exclude_from_copy", FieldKind::texts},
                     {"copy_terraform_lock_file", FieldKind::flag},
                     {"mutable", FieldKind::flag}},  // A working copy always is.
          .blocks = {{"extra_arguments",
                      has_label,
                      {{"commands", FieldKind::texts, must_be_set},
                       {"arguments", FieldKind::texts},
                       {"env_vars", FieldKind::text_map},
                       {"required_var_files", FieldKind::texts},
                       {"optional_var_files", FieldKind::texts}}},
                     hook_shape("before_hook", {"run_on_error", FieldKind::flag}),
                     hook_shape("after_hook", {"run_on_error", FieldKind::flag}),
                     hook_shape("error_hook", {"on_errors", FieldKind::patterns, must_be_set})}};
}

Shape remote_state_shape() {
  return {.type = "remote_state",
          .fields = {{"backend", FieldKind::text, must_be_set},
                     {"config", FieldKind::object},
                     {"generate", FieldKind::object},
                     {"encryption", FieldKind::object},
                     {"disable_init", FieldKind::flag},
                     {"disable_dependency_optimization", FieldKind::flag}}};
}

Shape generate_shape() {
  return {"generate",
          has_label,
          {{"path", FieldKind::text, must_be_set},
           {"contents", FieldKind::text, must_be_set},
           if_exists_field(),
           {"if_disabled", FieldKind::text, false, {"remove", "remove_terragrunt", "skip"}},
           {"comment_prefix"},
           {"disable_signature", FieldKind::flag},
           {"disable", FieldKind::flag},
           {"hcl_fmt", FieldKind::flag}}};
}

Shape dependency_shape() {
  return {"dependency",
          has_label,
          {{"config_path"},
           {"enabled", FieldKind::flag},
           {"skip_outputs", FieldKind::flag},
           {"mock_outputs", FieldKind::object},
           {"mock_outputs_allowed_terraform_commands", FieldKind::texts},
           {"mock_outputs_merge_with_state", FieldKind::flag},
           {"mock_outputs_merge_strategy_with_state",
            FieldKind::text,
            false,
            {"no_merge", "shallow", "deep_map_only"}}}};
}

Shape errors_shape() {
  return {.type = "errors",
          .blocks = {{"retry",
                      has_label,
                      {{"retryable_errors", FieldKind::patterns, must_be_set},
                       {"max_attempts", FieldKind::count, must_be_set},
                       {"sleep_interval_sec", FieldKind::count, must_be_set}}},
                     {"ignore",
                      has_label,
                      {{"ignorable_errors", FieldKind::patterns, must_be_set},
                       {"message"},
                       {"signals", FieldKind::object}}}}};
}

Shape member_shape(std::string_view type) {
  return {type,
          has_label,
          {{"source", FieldKind::text, must_be_set},
           {"path", FieldKind::text, must_be_set},
           {"values", FieldKind::object},
           {"no_dot_terragrunt_stack", FieldKind::flag},
           {"no_validation", FieldKind::flag}}};
}

Type type_of_field(FieldKind kind) {
  switch (kind) {
    case FieldKind::text: return Type::string();
    case FieldKind::flag: return Type::boolean();
    case FieldKind::count: return Type::number();
    case FieldKind::texts:
    case FieldKind::patterns: return Type::list(Type::string());
    case FieldKind::text_map: return Type::map(Type::string());
    case FieldKind::object:
    case FieldKind::any: break;
  }
  return Type::dynamic();
}

/// What is wrong with a known value of the right type; empty if nothing is.
std::string flaw_in(const Field& field, const Value& value) {
  if (field.kind == FieldKind::object && !value.type().is_keyed()) return "must be a map";
  if (!field.choices.empty() && std::ranges::count(field.choices, value.as_string()) == 0) {
    return "must be one of " +
           join(std::vector<std::string>(field.choices.begin(), field.choices.end()), ", ");
  }
  if (!type_of_field(field.kind).is_collection()) return {};
  for (const Value& item : value.elements()) {
    if (item.is_null()) return "must not hold a null";
    if (field.kind != FieldKind::patterns) continue;
    if (const auto pattern = functions::Pattern::compile(item.as_string()); !pattern) {
      return "must hold regular expressions: " + pattern.error().message;
    }
  }
  return {};
}

}  // namespace

const Field* Shape::field(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

const Shape* Shape::block(std::string_view name) const {
  const auto found = std::ranges::find(blocks, name, &Shape::type);
  return found == blocks.end() ? nullptr : &*found;
}

const Shape& unit_shape() {
  static const Shape shape{
      .fields = {{"inputs", FieldKind::object},
                 {"remote_state", FieldKind::object},
                 {"generate", FieldKind::object},
                 {"download_dir"},
                 {"prevent_destroy", FieldKind::flag},
                 {"iam_role"},
                 {"iam_assume_role_duration", FieldKind::count},
                 {"iam_assume_role_session_name"},
                 {"iam_web_identity_token"},
                 {"terraform_binary"},
                 {"terraform_version_constraint"},
                 {"terragrunt_version_constraint"}},
      .blocks = {{"locals"},
                 {"include",
                  has_label,
                  {{"path", FieldKind::text, must_be_set},
                   {"expose", FieldKind::flag},
                   {"merge_strategy", FieldKind::text, false, {"no_merge", "shallow", "deep"}}}},
                 {"feature", has_label, {{"default", FieldKind::any}}},
                 dependency_shape(),
                 {.type = "dependencies", .fields = {{"paths", FieldKind::texts, must_be_set}}},
                 {.type = "exclude",
                  .fields = {{"if", FieldKind::flag, must_be_set},
                             {"actions", FieldKind::texts, must_be_set},
                             {"exclude_dependencies", FieldKind::flag},
                             {"no_run", FieldKind::flag}}},
                 terraform_shape(),
                 remote_state_shape(),
                 generate_shape(),
                 errors_shape()}};
  return shape;
}

const Shape& stack_shape() {
  static const Shape shape{.blocks = {{"locals"}, member_shape("unit"), member_shape("stack")}};
  return shape;
}

Diagnostic& refuse_setting(std::string_view name, const Range& range, std::string_view problem,
                           Diagnostics& diagnostics) {
  return diagnostics.error("invalid-unit-setting"_code, fmt::format("Invalid {}", name))
      .at(range)
      .because(fmt::format("{} {}.", name, problem));
}

void assign(Section& section, const Field& field, const Value& value, const Range& range,
            Diagnostics& diagnostics) {
  if (value.is_null()) {
    if (field.required) refuse_setting(field.name, range, "must be set", diagnostics);
    return;
  }
  const Type type = type_of_field(field.kind);
  const ValueResult converted = convert(value, type);
  std::string flaw;
  if (!converted) {
    flaw = "must be a " + type.friendly_name();
  } else if (converted->is_known()) {
    flaw = flaw_in(field, *converted);
  }
  if (!flaw.empty()) refuse_setting(field.name, range, flaw, diagnostics);
  section.settings[std::string(field.name)] = {flaw.empty() ? *converted : Value::unknown(type),
                                               range};
}

Section section_from_value(const Shape& shape, std::string label, const Value& value,
                           const Range& range, Diagnostics& diagnostics) {
  Section section{std::string(shape.type), std::move(label), range};
  for (const auto& [name, member] : members_of(value)) {
    if (shape.field(name) != nullptr) continue;
    refuse_setting(shape.type, range, "has no setting " + quote(name), diagnostics);
  }
  for (const Field& field : shape.fields)
    assign(section, field, value.get(field.name), range, diagnostics);
  return section;
}

Section backend_file_of(const Section& remote_state, Diagnostics& diagnostics) {
  static const Shape shape{.type = "generate",
                           .fields = {{"path", FieldKind::text, must_be_set}, if_exists_field()}};
  return section_from_value(shape, {}, remote_state.value("generate"),
                            remote_state.range_of("generate"), diagnostics);
}

}  // namespace loam::stack
