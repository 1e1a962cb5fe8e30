#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "project/project.h"
#include "upgrade/diff/schema_diff.h"
#include "upgrade/providers/upgrade.h"
#include "upgrade/providers/working_copy.h"

namespace loam::upgrade {

/// A constraint on a provider, where it is written.
struct Demand {
  std::string constraint;
  Range range;
  std::string path;  // Of the original, if the file is the user's own. Empty in a fetched module.
};

struct Move {
  lockfile::Entry from;
  Version to;
};

/// One root module on its way through an upgrade. Each function is a step, works only on the copy,
/// and gives what there is to tell of it. The caller looks for errors.
class Root {
 public:
  /// All that is referred to must outlive this.
  Root(std::string folder, const UpgradeOptions& options, WorkingCopy& copy,
       const Cancellation& cancellation);

  const std::string directory;                               // The original, with no link in it.
  const std::string name;                                    // As seen from where the command runs.
  std::map<address::Provider, std::vector<Demand>> demands;  // Has each required provider.
  std::map<address::Provider, Move> moves;
  std::vector<SchemaDiff> diffs;
  std::string plan_summary;

  /// Copies it with its local modules, and reads the configuration and the state.
  std::string load(Diagnostics& diagnostics);
  [[nodiscard]] project::Project& loaded() const { return *loaded_; }
  [[nodiscard]] const state::State& state() const { return state_; }

  std::string lock(Diagnostics& diagnostics);
  std::string compare_schemas(Diagnostics& diagnostics);
  std::string regenerate_sdks(Diagnostics& diagnostics);
  std::string run_program(Diagnostics& diagnostics);
  std::string validate(Diagnostics& diagnostics);
  std::string plan(Diagnostics& diagnostics);

  /// After the landing: installs the new releases in the original, if `init` has been run there.
  std::string install(Diagnostics& diagnostics);

 private:
  void record_backend(project::Project& project, Diagnostics& diagnostics) const;
  [[nodiscard]] bool take_local_modules(const config::Config& place, const std::string& folder);
  void collect_demands(const config::Config& tree);

  const UpgradeOptions& options_;
  WorkingCopy& copy_;
  const Cancellation& cancellation_;
  project::Options original_;
  project::Options copied_;
  std::unique_ptr<project::Project> loaded_;  // The copy, before any change.
  state::State state_;
};

}  // namespace loam::upgrade
