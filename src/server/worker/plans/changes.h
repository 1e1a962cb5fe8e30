#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"
#include "server/model/records.h"
#include "server/worker/run/secrets.h"

// A plan as the API's records.
namespace loam::server::worker {

/// Marks as sensitive, or masks, all that holds one of `secrets` or one that a Terragrunt tree gave
/// the unit, so that no view shows it.
void conceal_secrets(plan::Plan& plan, const Secrets& secrets);

struct Changes {
  ChangeCounts counts;
  std::vector<ResourceChange> resources;  // These have no names yet.
  std::vector<ResourceDrift> drifts;

  /// The plan must have been through `conceal_secrets`.
  void add(const plan::Plan& plan, const std::string& unit, const Secrets& secrets);
};

[[nodiscard]] TerraformInfo describe_object(const address::Instance& address,
                                            const address::ProviderConfig& provider,
                                            const std::string& unit, const Secrets& secrets);
/// "UNIT/OUTPUT" in a Terragrunt tree.
[[nodiscard]] std::string output_name(const std::string& unit, const std::string& name);
/// "RUN/COLLECTION/ID". An object has the same id in every run.
[[nodiscard]] std::string member_name(std::string_view run, std::string_view collection,
                                      const TerraformInfo& object);

}  // namespace loam::server::worker
