// `mock_provider` and the three kinds of override block.

#include <fmt/core.h>

#include <algorithm>

#include "testing/files/reading.h"

namespace loam::testing {
namespace {

/// Null if the argument is absent or wrong.
Value read_given_values(const hcl::Attribute* attribute, Diagnostics& diagnostics) {
  if (attribute == nullptr) return {};
  const std::size_t errors = diagnostics.error_count();
  Value values = hcl::evaluate_constant(*attribute->expression, diagnostics);
  if (diagnostics.error_count() != errors) return {};
  if (values.type().is_keyed()) return values;
  diagnostics.error("mock-values-not-object"_code, "Object expected")
      .at(hcl::range_of(*attribute->expression))
      .because(fmt::format("{} holds values by name.", attribute->name))
      .fix("Write it as { name = \"value\" }.");
  return {};
}

/// The summary of what keeps a target from being overridden; empty if nothing does.
std::string_view target_fault(const address::Target& target, bool wants_module) {
  if (wants_module && target.resource) return "Module address expected";
  if (!wants_module && !target.resource) return "Module address is not allowed";
  const auto has_key = [](const address::ModuleStep& step) { return !step.key.is_none(); };
  if (std::ranges::any_of(target.module.steps, has_key)) {
    return "Module instance address with keys is not allowed";
  }
  return target.key.is_none() ? "" : "Resource instance address with keys is not allowed";
}

template <typename Map>
void add_override(Map& overrides, const typename Map::key_type& target, const Override& added,
                  Diagnostics& diagnostics) {
  const auto [entry, is_new] = overrides.try_emplace(target, added);
  if (is_new) return;
  config::report_duplicate(fmt::format("Duplicated `{}` block", added.block_type), added.range,
                           entry->second.range, diagnostics);
}

Mock read_mock(const hcl::Content& content, Diagnostics& diagnostics) {
  Mock mock;
  config::ByName<Range> firsts;
  for (const hcl::Block& block : content.blocks) {
    if (block.type.starts_with("override_")) {
      read_override(block, mock.overrides, diagnostics);
    } else if (config::is_first(block, firsts[block.type + "." + block.labels[0]],
                                fmt::format("Duplicated `{}` block", block.type), diagnostics)) {
      const auto mode = block.type == "mock_data" ? address::Mode::data : address::Mode::managed;
      const hcl::Content inner = block.body->content({{{"defaults"}}}, diagnostics);
      mock.defaults[{mode, block.labels[0]}] =
          read_given_values(inner.find("defaults"), diagnostics);
    }
  }
  return mock;
}

}  // namespace

void read_override(const hcl::Block& block, Overrides& target, Diagnostics& diagnostics) {
  const bool is_module = block.type == "override_module";
  const std::string_view values = is_module ? "outputs" : "values";
  const hcl::Content content = block.body->content({{{"target", true}, {values}}}, diagnostics);
  Override added{block.type, read_given_values(content.find(values), diagnostics)};
  const hcl::Attribute* attribute = content.find("target");
  if (attribute == nullptr) return;
  added.range = hcl::range_of(*attribute->expression);
  const hcl::Traversal* traversal = config::read_traversal(*attribute->expression, diagnostics);
  const auto address = traversal ? address::read_target(*traversal, diagnostics) : std::nullopt;
  if (!address) return;

  if (const std::string_view fault = target_fault(*address, is_module); !fault.empty()) {
    diagnostics.error("override-target-form"_code, std::string(fault))
        .at(added.range)
        .because(fmt::format("{} stands in for all instances of one {} block.", block.type,
                             is_module ? "module" : "resource or data"))
        .fix("Give the address of such a block, without keys.");
  } else if (address->resource) {
    add_override(target.resources, {address->module.path(), *address->resource}, added,
                 diagnostics);
  } else {
    add_override(target.modules, address->module.path(), added, diagnostics);
  }
}

void read_mock_provider(const hcl::Block& block, TestFile& file, Reading& reading) {
  const hcl::BodyRules rules{{{"alias"}, {"for_each"}},
                             {{"mock_resource", {"type"}},
                              {"mock_data", {"type"}},
                              {"override_resource"},
                              {"override_data"}}};
  const Mock mock = read_mock(block.body->content(rules, reading.diagnostics), reading.diagnostics);
  // The name, alias and for_each are those of any provider block.
  config::read_provider(block, reading);
  for (auto& [key, provider] : std::exchange(reading.module.providers, {})) {
    provider.body = hcl::empty_body(block.header);
    file.providers[key] = {std::move(provider), mock};
  }
}

}  // namespace loam::testing
