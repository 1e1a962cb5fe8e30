#include "schema/traversal_check.h"

#include <fmt/core.h>

#include <tuple>

#include "base/strings.h"

namespace loam::schema {
namespace {

void check_steps_into_blocks(const NestedBlock& nested, std::span<const hcl::Step> steps,
                             Diagnostics& diagnostics) {
  if (nested.nesting == Nesting::single || nested.nesting == Nesting::group || steps.empty()) {
    check_traversal(*nested.block, steps, diagnostics);
  } else if (nested.nesting == Nesting::set) {
    diagnostics.error("block-set-indexed"_code, "Cannot index a set value")
        .at(steps[0].range)
        .because(fmt::format("The {} blocks form a set, whose elements have no keys.",
                             quote(nested.name)))
        .fix("Pick the element with a `for` expression, or use `one` if there is only one.");
  } else if (nested.nesting == Nesting::list && steps[0].is_attribute()) {
    diagnostics.error("block-list-not-indexed"_code, "Invalid operation")
        .at(steps[0].range)
        .because(fmt::format("The {} blocks form a list.", quote(nested.name)))
        .fix(fmt::format("Say which one you mean: .{}[0].{}", nested.name, steps[0].name()));
  } else {
    check_traversal(*nested.block, steps.subspan(1), diagnostics);
  }
}

}  // namespace

void check_traversal(const Block& block, std::span<const hcl::Step> steps,
                     Diagnostics& diagnostics) {
  if (steps.empty()) return;
  const hcl::Step& step = steps[0];
  const std::string_view name = step.name();
  if (!step.is_attribute()) {
    diagnostics.error("block-indexed"_code, "Invalid index operation")
        .at(step.range)
        .because("This is one object, and its attributes are reached by name.")
        .fix(fmt::format("Write a dot and the name: .{}", name.empty() ? "name" : name));
  } else if (const Attribute* attribute = block.find_attribute(name)) {
    if (attribute->documentation.deprecated) {
      diagnostics.warning("deprecated-attribute"_code, "Deprecated attribute")
          .at(step.range)
          .because(fmt::format("The provider has deprecated {}.", quote(name)))
          .fix("See the provider's documentation for what replaces it.");
    }
    // Only the errors matter.
    std::ignore = hcl::traverse(Value::unknown(attribute->type), steps.subspan(1), diagnostics);
  } else if (const NestedBlock* nested = block.find_block(name)) {
    check_steps_into_blocks(*nested, steps.subspan(1), diagnostics);
  } else {
    std::vector<std::string> names;
    for (const TypeAttribute& known : block.type.attributes()) names.push_back(known.name);
    diagnostics.error("attribute-not-in-schema"_code, "Unsupported attribute")
        .at(step.range)
        .because(fmt::format("This object has no attribute or block named {}.", quote(name)))
        .fix(did_you_mean(name, names, "See the provider's documentation for the names it has."));
  }
}

}  // namespace loam::schema
