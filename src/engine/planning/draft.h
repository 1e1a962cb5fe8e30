#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "engine/instance/subject.h"

namespace loam::engine {

/// A plan while its parts arrive, in any order, from many threads.
class Draft {
 public:
  /// Both of the plan's states must be set; they are brought up to date here.
  explicit Draft(plan::Plan& plan) : plan_(plan) {}

  void add(plan::Change change);
  void add_drift(plan::Change change);
  /// The subject's object after its upgrade, and after refreshing. Null removes it.
  void set_previous(const Subject& subject, state::ObjectPtr object);
  void set_prior(const Subject& subject, state::ObjectPtr object);
  void remove_prior(const address::Instance& address);

  [[nodiscard]] std::optional<plan::Change> find(const address::Instance& address) const;

  /// Moves the changes into the plan, sorted.
  void finish();

 private:
  struct ByAddress {
    bool operator()(const plan::Change& a, const plan::Change& b) const;
  };
  using Changes = std::set<plan::Change, ByAddress>;

  mutable std::mutex mutex_;
  plan::Plan& plan_;
  Changes changes_;
  Changes drift_;
};

}  // namespace loam::engine
