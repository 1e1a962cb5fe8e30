#include "address/reference.h"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace loam::address {
namespace {

using Kind = Reference::Kind;

/// The objects whose first attribute is the thing referred to.
constexpr std::array<std::pair<std::string_view, Kind>, 8> named_reference_roots{{
    {"var", Kind::variable},
    {"local", Kind::local},
    {"module", Kind::module},
    {"count", Kind::count},
    {"each", Kind::each},
    {"path", Kind::path},
    {"terraform", Kind::engine},
    {"tofu", Kind::engine},
}};

std::nullopt_t refuse_reference(const Range& range, std::string cause, std::string_view form,
                                Diagnostics& diagnostics) {
  diagnostics.error("invalid-reference"_code, "Invalid reference")
      .at(range)
      .because(std::move(cause))
      .fix(fmt::format("Write it as {}.", form));
  return std::nullopt;
}

/// Takes the index that follows the name, if there is one.
bool read_reference_key(const hcl::Traversal& traversal, Reference& reference,
                        Diagnostics& diagnostics) {
  if (traversal.steps.size() == reference.steps) return true;
  const hcl::Step& step = traversal.steps[reference.steps];
  if (step.is_attribute()) return true;
  auto key = InstanceKey::from_value(step.step.key);
  if (!key) {
    diagnostics.error("invalid-instance-key"_code, "Invalid index key")
        .at(step.range)
        .because("An instance is chosen by a string or a whole number, and this is neither.")
        .fix("Use a number where the block has count, and a string where it has for_each.");
    return false;
  }
  reference.key = *std::move(key);
  reference.range = reference.range.through(step.range);
  return true;
}

std::optional<Reference> read_module_output(const hcl::Traversal& traversal, Reference reference,
                                            Diagnostics& diagnostics) {
  if (!read_reference_key(traversal, reference, diagnostics)) return std::nullopt;
  const std::size_t next = reference.key.is_none() ? 2 : 3;
  if (traversal.steps.size() == next) return reference;
  const hcl::Step& step = traversal.steps[next];
  if (!step.is_attribute()) {
    return refuse_reference(step.range, "An instance of a module cannot be indexed again.",
                            "module.NAME[KEY].OUTPUT", diagnostics);
  }
  reference.output = step.name();
  reference.range = reference.range.through(step.range);
  return reference;
}

std::optional<Reference> read_named_reference(const hcl::Traversal& traversal, Kind kind,
                                              Diagnostics& diagnostics) {
  const auto& steps = traversal.steps;
  if (steps.size() < 2 || !steps[1].is_attribute()) {
    return refuse_reference(
        steps[steps.size() < 2 ? 0 : 1].range,
        fmt::format("\"{}\" is not a value in itself, and must be followed by a dot and a name.",
                    traversal.root()),
        fmt::format("{}.NAME", traversal.root()), diagnostics);
  }
  Reference reference{.kind = kind,
                      .name = std::string(steps[1].name()),
                      .steps = 2,
                      .range = steps[0].range.through(steps[1].range)};
  if (kind != Kind::module) return reference;
  return read_module_output(traversal, std::move(reference), diagnostics);
}

/// `first` is the step that holds the type.
std::optional<Reference> read_resource_reference(const hcl::Traversal& traversal, Mode mode,
                                                 std::size_t first, Diagnostics& diagnostics) {
  const auto& steps = traversal.steps;
  const auto refuse = [&](const Range& range) {
    return refuse_reference(
        range,
        first == 0 ? fmt::format("\"{}\" is taken for a resource type, which needs a name after "
                                 "it. If it is meant as text, it needs quotes.",
                                 traversal.root())
                   : fmt::format("\"{}\" must be followed by a type and a name.", traversal.root()),
        fmt::format("{}.{}NAME", traversal.root(), first == 0 ? "" : "TYPE."), diagnostics);
  };
  if (steps.size() < first + 2) return refuse(traversal.range());
  for (const std::size_t at : {first, first + 1}) {
    if (!steps[at].is_attribute()) return refuse(steps[at].range);
  }
  Reference reference{
      .kind = Kind::resource,
      .name = std::string(steps[first + 1].name()),
      .resource = {mode, std::string(steps[first].name()), std::string(steps[first + 1].name())},
      .steps = first + 2,
      .range = steps[0].range.through(steps[first + 1].range)};
  if (!read_reference_key(traversal, reference, diagnostics)) return std::nullopt;
  return reference;
}

}  // namespace

std::optional<Reference> read_reference(const hcl::Traversal& traversal, Diagnostics& diagnostics) {
  const std::string_view root = traversal.root();
  for (const auto& [name, kind] : named_reference_roots) {
    if (root == name) return read_named_reference(traversal, kind, diagnostics);
  }
  if (root == "self") return Reference{.kind = Kind::self, .range = traversal.steps[0].range};
  if (root == "data") return read_resource_reference(traversal, Mode::data, 1, diagnostics);
  if (root == "resource") return read_resource_reference(traversal, Mode::managed, 1, diagnostics);
  if (root == "ephemeral") {
    return read_resource_reference(traversal, Mode::ephemeral, 1, diagnostics);
  }
  if (root == "template" || root == "lazy" || root == "arg") {
    diagnostics.error("reserved-symbol"_code, "Reserved symbol name")
        .at(traversal.steps[0].range)
        .because(fmt::format("The language keeps the name \"{}\" for later use.", root))
        .fix(fmt::format("If this is a resource type, write resource.{}.NAME.", root));
    return std::nullopt;
  }
  return read_resource_reference(traversal, Mode::managed, 0, diagnostics);
}

}  // namespace loam::address
