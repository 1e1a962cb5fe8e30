#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "backend/backend.h"
#include "backend/supervisor.h"
#include "state/state.h"

namespace loam::backend {

/// A state of a supervised command. Failures throw `std::runtime_error`.
class SupervisedStorage : public Storage {
 public:
  /// Null for any other storage.
  [[nodiscard]] static const SupervisedStorage* of(const Storage& storage);

  /// The copy of its journal that outlives this machine. Empty if there is none.
  [[nodiscard]] std::string read_journal() const;
  /// These are durable on return.
  void replace_journal(std::string_view bytes) const;
  void append_to_journal(std::size_t offset, std::string_view bytes) const;
  /// Does not throw: a journal that stays is found to hold nothing new.
  void remove_journal() const;

  /// Lets the worker tell later whether a plan is stale.
  void report_version(const state::State& state) const;
  void report_result(const state::State& state) const;
  void report_touched(const std::set<address::Instance>& addresses) const;
  void report_in_flight(const std::set<std::string>& intents) const;

 protected:
  explicit SupervisedStorage(std::shared_ptr<const Supervisor> supervisor)
      : supervisor_(std::move(supervisor)) {}
  [[nodiscard]] const Supervisor& supervisor() const { return *supervisor_; }

 private:
  [[nodiscard]] net::Fields journal_query() const;

  std::shared_ptr<const Supervisor> supervisor_;
};

/// How the worker knows the journal of a state that it keeps itself.
inline constexpr const char* kept_state_name = "the deployment's state";

/// The same backend, but the worker keeps each state that would be lost with the run's folder, and
/// has to allow each write of the others.
[[nodiscard]] std::shared_ptr<Backend> supervised(std::shared_ptr<Backend> backend,
                                                  std::shared_ptr<const Supervisor> supervisor);

}  // namespace loam::backend
