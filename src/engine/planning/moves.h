#pragma once

#include <map>
#include <vector>

#include "engine/run/run.h"

namespace loam::engine {

/// The `moved` blocks of a program, and the moves that adding or removing `count` implies.
class Moves {
 public:
  /// Reports blocks that contradict each other.
  Moves(const Program& program, Diagnostics& diagnostics);

  /// Warns of objects that stay where they are because their destination is taken.
  void apply(state::State& state, Diagnostics& diagnostics);

  /// Where the objects that moved were, by where they are now.
  [[nodiscard]] const std::map<address::Instance, address::Instance>& origins() const {
    return origins_;
  }

  /// After planning: nothing may move away from an address that is still declared.
  void check_sources_are_gone(Run& run, Diagnostics& diagnostics) const;

  /// One block at one place in the module tree.
  struct Statement {
    const Site* site = nullptr;
    address::Target from;
    address::Target to;
    Range range;

    /// Without keys on either side, all the instances move and keep theirs.
    [[nodiscard]] bool keeps_keys() const;
  };

 private:
  void sort_statements(Diagnostics& diagnostics);
  void carry_out(const Statement& statement, state::State& state);
  void relocate(const address::Instance& from, const address::Instance& to, state::State& state);

  const Program& program_;
  std::vector<Statement> statements_;  // Each after those that bring objects to its source.
  std::map<address::Instance, address::Instance> origins_;
  std::vector<std::string> blocked_;
};

}  // namespace loam::engine
