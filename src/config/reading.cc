#include "config/reading.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "config/merged_body.h"
#include "value/convert.h"

namespace loam::config {
namespace {

std::optional<Value> read_primitive(const hcl::Attribute* attribute, Type type,
                                    Diagnostics& diagnostics) {
  if (attribute == nullptr) return std::nullopt;
  const std::size_t errors = diagnostics.error_count();
  const Value value = hcl::evaluate_constant(*attribute->expression, diagnostics);
  if (diagnostics.error_count() != errors) return std::nullopt;
  return require_primitive(value, type, hcl::range_of(*attribute->expression), diagnostics);
}

bool is_provider_name(std::string_view name) {
  const auto is_allowed = [](unsigned char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c >= 0x80;
  };
  return !name.empty() && std::ranges::all_of(name, is_allowed) && !name.starts_with('-') &&
         !name.ends_with('-') && name.find("--") == std::string_view::npos;
}

}  // namespace

void report_duplicate(std::string_view summary, const Range& second, const Range& first,
                      Diagnostics& diagnostics) {
  diagnostics.error("duplicate-declaration"_code, std::string(summary))
      .at(second)
      .because(fmt::format("The same is already declared at {}.", first.place()))
      .fix("Remove or rename one of the two.");
}

void report_missing_base(std::string_view summary, const Range& range, Diagnostics& diagnostics) {
  diagnostics.error("override-without-base"_code, std::string(summary))
      .at(range)
      .because("An override file can change only what an ordinary file of the module declares.")
      .fix("Correct the name, or move this to a file whose name does not end in \"override\".");
}

bool is_first(const hcl::Block& block, Range& first, std::string_view summary,
              Diagnostics& diagnostics) {
  if (!first) {
    first = block.header;
    return true;
  }
  diagnostics.error("duplicate-block"_code, std::string(summary))
      .at(block.header)
      .because(fmt::format("Only one {} block is allowed here, and there is one at {}.",
                           quote(block.type), first.place()))
      .fix("Merge the two.");
  return false;
}

void report_reserved_block(const hcl::Block& block, std::string_view parent,
                           Diagnostics& diagnostics) {
  diagnostics
      .error("reserved-block"_code, fmt::format("Reserved block type name in {} block", parent))
      .at(block.type_range)
      .because(fmt::format("The language keeps the name {} for itself here.", quote(block.type)))
      .fix("Remove the block. If a provider does define it, put it inside a block named _.");
}

void check_name(std::string_view name, const Range& range, std::string_view summary,
                Diagnostics& diagnostics) {
  if (is_identifier(name)) return;
  diagnostics.error("invalid-name"_code, std::string(summary))
      .at(range)
      .because(fmt::format("{} cannot be used as a name.", quote(name)))
      .fix("Start with a letter or underscore; then use letters, digits, underscores and dashes.");
}

bool check_provider_name(std::string_view name, const Range& range, Diagnostics& diagnostics) {
  if (is_provider_name(name)) return true;
  diagnostics.error("invalid-provider-name"_code, "Invalid provider local name")
      .at(range)
      .because(fmt::format("{} cannot be the name of a provider.", quote(name)))
      .fix("Use lower-case letters and digits, with single dashes between them.");
  return false;
}

std::optional<Value> require_primitive(const Value& value, Type type, const Range& range,
                                       Diagnostics& diagnostics) {
  const ValueResult converted = convert(value, type);
  if (converted && converted->is_present()) return *converted;
  std::string actual = value.is_null() ? "null" : "of type " + value.type().friendly_name();
  if (!value.is_known()) actual = "not known yet";
  diagnostics.error("unsuitable-constant"_code, "Unsuitable value type")
      .at(range)
      .because(
          fmt::format("A {} is needed here, but this value is {}.", type.friendly_name(), actual))
      .fix(fmt::format("Give a {} that is known before planning.", type.friendly_name()));
  return std::nullopt;
}

bool read_constant(const hcl::Attribute* attribute, std::string& target, Diagnostics& diagnostics) {
  const auto value = read_primitive(attribute, Type::string(), diagnostics);
  if (value) target = value->as_string();
  return value.has_value();
}

bool read_constant(const hcl::Attribute* attribute, bool& target, Diagnostics& diagnostics) {
  const auto value = read_primitive(attribute, Type::boolean(), diagnostics);
  if (value) target = value->is_true();
  return value.has_value();
}

void read_expression(const hcl::Attribute* attribute, const Expression*& target) {
  if (attribute != nullptr) target = attribute->expression;
}

std::optional<VersionConstraints> read_version_constraints(const Value& value,
                                                           VersionConstraints::Dialect dialect,
                                                           const Range& range,
                                                           Diagnostics& diagnostics) {
  if (value.is_null() || !value.is_known()) return VersionConstraints();
  std::string problem = "it must be a string that is not empty";
  const ValueResult text = convert(value, Type::string());
  if (text && !trim(text->as_string()).empty()) {
    auto constraints = VersionConstraints::parse(text->as_string(), dialect);
    if (constraints) return *std::move(constraints);
    problem = constraints.error().message;
  }
  diagnostics.error("invalid-version-constraint"_code, "Invalid version constraint")
      .at(range)
      .because(fmt::format("This constraint cannot be read: {}.", problem))
      .fix("Write conditions with commas between them, such as \">= 1.2, < 2.0\" or \"~> 1.2\".");
  return std::nullopt;
}

void read_condition(const hcl::Block& block, std::vector<Condition>& conditions, Reading& reading) {
  static const hcl::BodyRules rules{{{"condition", true}, {"error_message", true}}};
  if (reading.overriding) {
    reading.diagnostics
        .error("cannot-override"_code, fmt::format("Can't override {} blocks", block.type))
        .at(block.header)
        .because("Conditions have no names, so an override cannot say which one it means.")
        .fix("Move this block to the original declaration.");
    return;
  }
  const hcl::Content content = block.body->content(rules, reading.diagnostics);
  Condition condition{.range = block.header};
  read_expression(content.find("condition"), condition.condition);
  read_expression(content.find("error_message"), condition.error_message);
  if (condition.condition == nullptr) return;

  hcl::Uses uses;
  hcl::collect_uses(*condition.condition, uses);
  if (uses.traversals.empty()) {
    reading.diagnostics
        .error("constant-condition"_code, fmt::format("Invalid {} expression", block.type))
        .at(hcl::range_of(*condition.condition))
        .because("This condition refers to nothing, so it checks nothing.")
        .fix("Refer to the value that it is meant to check.");
  }
  if (condition.error_message != nullptr) conditions.push_back(condition);
}

void read_repetition(const hcl::Content& content, Repetition& repetition, Reading& reading) {
  const hcl::Attribute* count = content.find("count");
  const hcl::Attribute* for_each = content.find("for_each");
  read_expression(count, repetition.count);
  read_expression(for_each, repetition.for_each);
  // Where an override brings the two together, OpenTofu goes by `count`.
  const bool from_one_block = count != nullptr && for_each != nullptr;
  if (repetition.count != nullptr && !from_one_block) repetition.for_each = nullptr;

  std::vector<std::string> names;
  Range first;
  for (const auto& [name, expression] : {std::pair{"count", repetition.count},
                                         {"enabled", repetition.enabled},
                                         {"for_each", repetition.for_each}}) {
    if (expression == nullptr) continue;
    names.push_back(quote(name));
    const hcl::Attribute* attribute = content.find(name);
    const Range range = attribute != nullptr ? attribute->name_range : hcl::range_of(*expression);
    if (!first || (range.file == first.file && range.begin < first.begin)) first = range;
  }
  if (names.size() < 2) return;
  const std::string listed = names.size() == 2
                                 ? join(names, " and ")
                                 : fmt::format("{}, {}, and {}", names[0], names[1], names[2]);
  reading.diagnostics.error("conflicting-repetition"_code, "Invalid combination of " + listed)
      .at(first)
      .because("Each of these decides how many instances there are.")
      .fix("Keep only one of them.");
}

void read_own_body(const hcl::Content& content, hcl::BodyPtr& target, Diagnostics& diagnostics) {
  hcl::BodyPtr body = content.rest;
  Range escape;
  for (const hcl::Block& block : content.blocks) {
    if (block.type == "_" && is_first(block, escape, "Duplicate escaping block", diagnostics)) {
      body = join_bodies(std::move(body), block.body);
    }
  }
  target = target ? override_body(std::move(target), std::move(body)) : std::move(body);
}

}  // namespace loam::config
