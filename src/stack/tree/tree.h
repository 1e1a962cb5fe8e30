#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "stack/config/reading.h"

namespace loam::stack {

/// A folder with a `terragrunt.hcl`, as it reads before anything has run.
struct Unit {
  std::string directory;
  std::string name;  // Its path from where the command runs.
  std::string file;
  Role role;
  UnitSettings draft;
  Diagnostics problems;
  FileRoles file_roles;

  std::vector<Unit*> dependencies;  // By name, without repeats.
  std::vector<Unit*> dependents;
  bool is_external = false;  // It was not found in the tree, but is needed by a unit that was.
  bool is_selected = false;
  bool is_excluded = false;  // By an `exclude` block; it is not selected then.
};

/// The units that a command is about, and all that they depend on.
class Tree {
 public:
  /// Generates stacks, reads the units and selects among them. Reports the problems of the selected
  /// units and of their dependencies.
  Tree(Session& session, Diagnostics& diagnostics);
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  /// The selected units and their dependencies, each after those that it needs.
  [[nodiscard]] const std::vector<const Unit*>& order() const { return order_; }
  /// The selected units, in groups that wait only for earlier groups; for a destroy, in reverse.
  [[nodiscard]] std::vector<std::vector<const Unit*>> waves() const;
  [[nodiscard]] std::vector<const Unit*> excluded() const;
  /// Null if there is none.
  [[nodiscard]] const Unit* find(const std::string& directory) const;

 private:
  void read_all(std::vector<std::string> directories);
  void drop_parents();
  void link();
  void put_in_order(Diagnostics& diagnostics);

  Session& session_;
  std::map<std::string, Unit> units_;  // By directory.
  std::vector<const Unit*> order_;
};

/// The folders of the units below `directory`, once each `terragrunt.stack.hcl` there has been
/// turned into units. Each comes with the files that it was generated from, if any.
[[nodiscard]] std::map<std::string, std::set<std::string>> discover_units(Session& session,
                                                                          Diagnostics& diagnostics);

}  // namespace loam::stack
