#include "address/target.h"

#include <fmt/core.h>

#include <algorithm>

#include "hcl/parse.h"

namespace loam::address {
namespace {

using AddressSteps = std::span<const hcl::Step>;

std::nullopt_t refuse_address(const Range& range, std::string cause, Diagnostics& diagnostics,
                              std::string summary = "Invalid address") {
  diagnostics.error("invalid-address"_code, std::move(summary))
      .at(range)
      .because(std::move(cause))
      .fix(R"(Write an address such as module.app, aws_vpc.main or module.app[0].aws_vpc.a["k"].)");
  return std::nullopt;
}

/// Takes the index at the front of `steps`; no index is no key.
std::optional<InstanceKey> take_address_key(AddressSteps& steps, std::string_view summary,
                                            Diagnostics& diagnostics) {
  if (steps.empty() || steps[0].is_attribute()) return InstanceKey();
  auto key = InstanceKey::from_value(steps[0].step.key);
  if (!key) {
    return refuse_address(steps[0].range, "An instance key is a string or a whole number.",
                          diagnostics, std::string(summary));
  }
  steps = steps.subspan(1);
  return key;
}

std::optional<Resource> take_address_resource(AddressSteps& steps, Diagnostics& diagnostics) {
  const Range whole = steps.front().range.through(steps.back().range);
  Mode mode = Mode::managed;
  if (steps[0].name() == "data") mode = Mode::data;
  if (steps[0].name() == "ephemeral") mode = Mode::ephemeral;
  if (mode != Mode::managed) steps = steps.subspan(1);

  if (steps.size() < 2 || !steps[0].is_attribute() || !steps[1].is_attribute()) {
    return refuse_address(whole, "A resource is named by its type, a dot and its name.",
                          diagnostics);
  }
  Resource resource{mode, std::string(steps[0].name()), std::string(steps[1].name())};
  steps = steps.subspan(2);
  return resource;
}

/// It has no name, since it is an argument and no file.
SourcePtr address_source(std::string_view text) {
  return std::make_shared<SourceFile>("", std::string(text));
}

}  // namespace

bool Target::contains(const Instance& instance) const {
  if (pattern) return pattern->contains(instance);
  if (resource) {
    return instance.resource == *resource && instance.module == module &&
           (key.is_none() || key == instance.key);
  }
  const auto& ours = module.steps;
  const auto& theirs = instance.module.steps;
  if (ours.empty()) return true;
  if (theirs.size() < ours.size()) return false;
  const ModuleStep& last = theirs[ours.size() - 1];
  return std::equal(ours.begin(), ours.end() - 1, theirs.begin()) &&
         ours.back().call == last.call &&
         (ours.back().key.is_none() || ours.back().key == last.key);
}

std::string Target::text() const {
  if (pattern) return pattern->text();
  return resource ? module.qualify(resource->text()) + key.text() : module.text();
}

std::optional<ModuleInstance> read_module_prefix(std::span<const hcl::Step>& steps,
                                                 Diagnostics& diagnostics) {
  constexpr std::string_view summary = "Invalid address operator";
  ModuleInstance module;
  while (!steps.empty() && steps[0].is_attribute() && steps[0].name() == "module") {
    if (steps.size() < 2 || !steps[1].is_attribute()) {
      return refuse_address(steps[0].range, "\"module\" must be followed by a dot and a name.",
                            diagnostics, std::string(summary));
    }
    std::string call(steps[1].name());
    steps = steps.subspan(2);
    auto key = take_address_key(steps, summary, diagnostics);
    if (!key) return std::nullopt;
    module.steps.push_back({std::move(call), *std::move(key)});
  }
  if (!steps.empty() && !steps[0].is_attribute()) {
    return refuse_address(steps[0].range, "A module has at most one key.", diagnostics,
                          std::string(summary));
  }
  return module;
}

std::optional<Target> read_target(const hcl::Traversal& traversal, Diagnostics& diagnostics) {
  AddressSteps steps = traversal.steps;
  auto module = read_module_prefix(steps, diagnostics);
  if (!module) return std::nullopt;
  if (steps.empty()) return Target{.module = *std::move(module)};

  auto resource = take_address_resource(steps, diagnostics);
  if (!resource) return std::nullopt;
  auto key = take_address_key(steps, "Invalid address", diagnostics);
  if (!key) return std::nullopt;
  if (!steps.empty()) {
    return refuse_address(steps[0].range,
                          "Only a key in square brackets may follow the name of a resource.",
                          diagnostics);
  }
  return Target{*std::move(module), std::move(resource), *std::move(key)};
}

std::optional<Target> parse_target(std::string_view text, Diagnostics& diagnostics) {
  const SourcePtr source = address_source(text);
  const auto traversal = hcl::parse_traversal(source, diagnostics);
  return traversal ? read_target(*traversal, diagnostics) : std::nullopt;
}

std::optional<Target> parse_target_or_pattern(std::string_view text, Diagnostics& diagnostics) {
  if (!Pattern::is_pattern(text)) return parse_target(text, diagnostics);
  Expected<Pattern> pattern = Pattern::parse(text);
  if (!pattern) return refuse_address({}, pattern.error().message, diagnostics);
  return Target{.pattern = *std::move(pattern)};
}

std::optional<Instance> parse_instance(std::string_view text, Diagnostics& diagnostics) {
  auto target = parse_target(text, diagnostics);
  if (!target) return std::nullopt;
  if (!target->resource) {
    return refuse_address({}, fmt::format("{} is a module, but a resource is needed here.", text),
                          diagnostics);
  }
  return Instance{std::move(target->module), *std::move(target->resource), std::move(target->key)};
}

}  // namespace loam::address
