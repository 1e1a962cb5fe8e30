// Arguments that name things and are not evaluated.

#include <fmt/core.h>

#include "base/strings.h"
#include "config/reading.h"

namespace loam::config {
namespace {

const hcl::Traversal* unquote_reference(std::string text, const Range& range, Reading& reading) {
  Diagnostics ignored;
  auto traversal =
      hcl::parse_traversal(std::make_shared<const SourceFile>("", std::move(text)), ignored);
  if (!traversal || ignored.has_errors()) return nullptr;
  for (hcl::Step& step : traversal->steps) step.range = range;
  return &reading.module.unquoted_references.emplace_back(*std::move(traversal));
}

/// An index as an expression, even where the parser has folded a literal one into a traversal.
const Expression* key_expression(const hcl::AccessStep& index, Reading& reading) {
  if (index.key != nullptr) return index.key;
  const auto key = address::InstanceKey::from_value(index.step.step.key);
  if (!key) return nullptr;
  std::string text =
      key->name() != nullptr ? quote_hcl(*key->name()) : std::to_string(*key->index());
  auto source = std::make_shared<const SourceFile>(index.step.range.place(), std::move(text));
  return reading.module.literal_keys
      .emplace_back(hcl::parse_expression(std::move(source), reading.diagnostics))
      .expression;
}

bool is_named_step(const hcl::AccessStep& step) {
  return step.key == nullptr && step.step.is_attribute();
}

}  // namespace

std::vector<const Expression*> read_list(const Expression& expression, Diagnostics& diagnostics) {
  if (auto items = hcl::as_list(expression)) return *std::move(items);
  diagnostics.error("static-list-required"_code, "Invalid expression")
      .at(hcl::range_of(expression))
      .because("This argument is read before anything is evaluated, so it cannot be computed.")
      .fix("Write out a list in square brackets.");
  return {};
}

const hcl::Traversal* read_traversal(const Expression& expression, Diagnostics& diagnostics) {
  if (const hcl::Traversal* traversal = hcl::as_traversal(expression)) return traversal;
  diagnostics.error("static-reference-required"_code, "Invalid expression")
      .at(hcl::range_of(expression))
      .because("This is read before anything is evaluated, so it must be a plain reference.")
      .fix("Use only names and literal indexes, without quotes, calls or operators.");
  return nullptr;
}

const hcl::Traversal* read_maybe_quoted(const Expression& expression, Reading& reading) {
  const Range range = hcl::range_of(expression);
  if (auto text = hcl::as_quoted(expression)) {
    if (const hcl::Traversal* traversal = unquote_reference(*std::move(text), range, reading)) {
      reading.diagnostics.warning("quoted-reference"_code, "Quoted references are deprecated")
          .at(range)
          .because("The quotes were needed only up to Terraform 0.11.")
          .fix("Remove them.");
      return traversal;
    }
  }
  return read_traversal(expression, reading.diagnostics);
}

void read_depends_on(const hcl::Content& content, Traversals& target, Reading& reading) {
  const hcl::Attribute* attribute = content.find("depends_on");
  if (attribute == nullptr) return;
  for (const Expression* item : read_list(*attribute->expression, reading.diagnostics)) {
    const hcl::Traversal* traversal = read_maybe_quoted(*item, reading);
    if (traversal == nullptr) continue;
    if (reading.overriding) {
      reading.diagnostics.error("cannot-override"_code, "Unsupported override")
          .at(traversal->range())
          .because("An override file cannot change depends_on.")
          .fix("Add the dependency to the original declaration.");
      return;
    }
    target.push_back(traversal);
  }
}

std::optional<ProviderReference> read_provider_reference(const Expression& expression,
                                                         Reading& reading) {
  const Range range = hcl::range_of(expression);
  std::vector<hcl::AccessStep> steps;
  if (hcl::as_quoted(expression)) {
    const hcl::Traversal* traversal = read_maybe_quoted(expression, reading);
    if (traversal == nullptr) return std::nullopt;
    for (const hcl::Step& step : traversal->steps) steps.push_back({step});
  } else if (auto access = hcl::as_access(expression)) {
    steps = *std::move(access);
  }

  ProviderReference reference{.range = range};
  if (steps.size() == 3 && !is_named_step(steps[2])) {
    reference.key = key_expression(steps[2], reading);
    if (reference.key != nullptr) steps.pop_back();
  }
  if (steps.empty() || steps.size() > 2 || !is_named_step(steps.back())) {
    reading.diagnostics
        .error("invalid-provider-reference"_code, "Invalid provider configuration reference")
        .at(range)
        .because("This does not name a provider configuration.")
        .fix("Write NAME, NAME.ALIAS, or NAME.ALIAS[KEY] for a provider block with for_each.");
    return std::nullopt;
  }
  reference.name = steps[0].step.name();
  if (steps.size() == 2) reference.alias = steps[1].step.name();
  if (!check_provider_name(reference.name, range, reading.diagnostics)) return std::nullopt;
  return reference;
}

}  // namespace loam::config
