#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/config.h"
#include "config/requirements.h"
#include "plan/plan.h"

// What a test file declares. Expressions, traversals and ranges point into `TestFile::storage`.
namespace loam::testing {

/// An `override_resource`, `override_data` or `override_module` block.
struct Override {
  std::string block_type;
  Value values;  // An object or map, or null.
  Range range;   // Of the target.
};

struct Overrides {
  std::map<address::ConfigResource, Override> resources;
  std::map<address::ModulePath, Override> modules;
};

/// What a `mock_provider` block answers with.
struct Mock {
  std::map<std::pair<address::Mode, std::string>, Value> defaults;  // By type.
  Overrides overrides;
};

/// A `provider` or `mock_provider` block. Its address depends on the module under test.
struct TestProvider {
  config::Provider block;
  std::optional<Mock> mock;
};

using Assignments = config::ByName<const hcl::Expression*>;

struct Run {
  std::string name;
  bool applies = true;
  plan::Mode mode = plan::Mode::normal;
  bool refresh = true;
  config::Traversals replace;
  config::Traversals targets;

  Assignments variables;
  std::vector<config::PassedProvider> providers;
  Overrides overrides;
  config::Traversals expect_failures;
  std::vector<config::Condition> assertions;

  // These are for a `module` block.
  config::ModuleCall call;
  std::string source;
  std::string version;
  std::unique_ptr<config::Config> config;  // Loaded by the suite.
};

struct TestFile {
  std::string name;  // The path from the root module.
  Assignments variables;
  config::ByName<TestProvider> providers;  // By `name` or `name.alias`.
  Overrides overrides;
  std::vector<Run> runs;
  std::unique_ptr<config::Module> storage;

  /// `test.tests.main` for tests/main.tftest.hcl, as the modules manifest names it.
  [[nodiscard]] std::string key() const;
};

/// The test files among the names in a folder. A `.tofutest` file hides its `.tftest` twin.
[[nodiscard]] std::vector<std::string> test_file_names(const std::vector<std::string>& names);

/// As much as could be read.
[[nodiscard]] TestFile read_test_file(const SourcePtr& source, Diagnostics& diagnostics);

/// The providers that the file's `provider` blocks name.
[[nodiscard]] config::Requirements own_requirements(const TestFile& file,
                                                    const config::Config& root);

}  // namespace loam::testing
