#include <fmt/core.h>

#include "testing/files/reading.h"

namespace loam::testing {
namespace {

/// As in OpenTofu, the last block of a name counts; but none takes the place of a mock.
void read_real_provider(const hcl::Block& block, TestFile& file, Reading& reading) {
  config::read_provider(block, reading);
  for (auto& [key, provider] : std::exchange(reading.module.providers, {})) {
    TestProvider& entry = file.providers[key];
    if (!entry.mock) entry.block = std::move(provider);
  }
}

}  // namespace

bool is_only(const hcl::Block& block, Range& first, Diagnostics& diagnostics) {
  return config::is_first(block, first, fmt::format("Multiple \"{}\" blocks", block.type),
                          diagnostics);
}

void read_assignments(const hcl::Block& block, Assignments& target, Diagnostics& diagnostics) {
  for (const hcl::Attribute& attribute : block.body->attributes(diagnostics)) {
    target[attribute.name] = attribute.expression;
  }
}

TestFile read_test_file(const SourcePtr& source, Diagnostics& diagnostics) {
  const hcl::BodyRules rules{.blocks = {{"run", {"name"}},
                                        {"provider", {"name"}},
                                        {"mock_provider", {"name"}},
                                        {"variables"},
                                        {"override_resource"},
                                        {"override_data"},
                                        {"override_module"}}};
  TestFile file{.name = source->name(), .storage = std::make_unique<config::Module>()};
  const std::size_t errors = diagnostics.error_count();
  const hcl::BodyPtr body =
      file.storage->files.emplace_back(hcl::parse_file(source, diagnostics)).body;
  if (diagnostics.error_count() != errors) return file;

  Reading reading{*file.storage, diagnostics};
  Range variables;
  for (const hcl::Block& block : body->content(rules, diagnostics).blocks) {
    if (block.type == "run") {
      file.runs.push_back(read_run(block, reading));
    } else if (block.type == "provider") {
      read_real_provider(block, file, reading);
    } else if (block.type == "mock_provider") {
      read_mock_provider(block, file, reading);
    } else if (block.type != "variables") {
      read_override(block, file.overrides, diagnostics);
    } else if (is_only(block, variables, diagnostics)) {
      read_assignments(block, file.variables, diagnostics);
    }
  }
  return file;
}

}  // namespace loam::testing
