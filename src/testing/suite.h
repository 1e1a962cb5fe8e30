#pragma once

#include <string>
#include <vector>

#include "project/project.h"
#include "testing/test_file.h"

namespace loam::testing {

inline constexpr std::string_view default_test_directory = "tests";

/// A project's test files, with the modules that their runs name. They are read when the project
/// loads its module tree, so that their modules and providers are installed and checked with it.
class Suite final : public project::Companion {
 public:
  /// `directory` is searched beside the root module; empty for the default.
  Suite(project::Project& project, const std::string& directory);
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;

  /// Sorted by name.
  [[nodiscard]] const std::vector<TestFile>& files() const { return files_; }

  /// Checks the runs and their modules without planning.
  void validate(Diagnostics& diagnostics) const;

  void load(const config::Config& root, const config::Locator& locate,
            Diagnostics& diagnostics) override;
  void add_requirements(config::Requirements& requirements) const override;

 private:
  void load_module(const TestFile& file, Run& run, const config::Locator& locate,
                   Diagnostics& diagnostics);

  project::Project& project_;
  std::string directory_;
  config::DiskFiles disk_;
  const config::Config* root_ = nullptr;
  std::vector<TestFile> files_;
};

/// Puts the test directory's variables files between those of the root module and the flags.
void add_test_variable_files(const std::string& directory, project::Options& options);

}  // namespace loam::testing
