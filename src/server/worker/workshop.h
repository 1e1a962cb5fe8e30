#pragma once

#include <string>
#include <vector>

#include "server/worker/plans/proposal.h"
#include "server/worker/run/attempt.h"
#include "server/worker/source/source.h"
#include "server/worker/states/endpoint.h"
#include "server/worker/states/journals.h"

namespace loam::server::worker {

/// A run's source in its private folder, and the commands of Loam that run there. It hides whether
/// that is one root module or a Terragrunt tree. Failures throw `RunFailure`.
class Workshop {
 public:
  struct Order {
    const Run& run;
    bool destroy = false;
    std::string passed_commit;           // See `fetch_source`.
    const Proposal* reviewed = nullptr;  // Laid out for `apply`, until `plan` replaces it.
  };

  /// Fetches the source and gathers the inputs. None of the source's code runs yet.
  Workshop(Attempt& attempt, const Order& order);

  [[nodiscard]] const Source& source() const { return source_; }

  /// Whether a plan that was made on this basis can be applied here as it is.
  [[nodiscard]] bool upholds(const PlanBasis& basis);
  [[nodiscard]] Proposal plan(const PlanFiles& reviewed);
  /// These two add to `aftermath`, also if they throw.
  void apply(Aftermath& aftermath);
  void recover(Aftermath& aftermath);

 private:
  [[nodiscard]] static std::string plan_file(const std::string& folder, const std::string& unit);
  [[nodiscard]] PlanBasis present_basis();
  [[nodiscard]] std::string take_backend_versions();
  [[nodiscard]] std::vector<std::string> source_paths(const std::vector<std::string>& modules);
  [[nodiscard]] GuardedCommand command_for(std::vector<std::string> words) const;
  void prepare();
  void run(std::vector<std::string> words);
  [[nodiscard]] bool run_quietly(std::vector<std::string> words);
  void run_and_collect(std::vector<std::string> words, Aftermath& aftermath);

  Attempt& attempt_;
  bool destroy_;
  Environment environment_;  // The deployment's.
  RunFolder folder_;
  Room room_;
  std::string inside_;  // The room's folder, as commands see it.
  Source source_;
  std::string settings_digest_;
  bool is_prepared_ = false;
  Endpoint endpoint_;
};

}  // namespace loam::server::worker
