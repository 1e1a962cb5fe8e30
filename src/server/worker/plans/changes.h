#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"
#include "server/model/records.h"
#include "server/worker/run/secrets.h"

// A plan as the API's records.
namespace loam::server::worker {

/// Marks each value that holds a secret as sensitive, so that no view shows it.
void mark_secrets(plan::Plan& plan, const Secrets& secrets);

struct Changes {
  ChangeCounts counts;
  std::vector<ResourceChange> resources;  // These have no names yet.
  std::vector<ResourceDrift> drifts;

  void add(const plan::Plan& plan, const std::string& unit, const Secrets& secrets);
};

[[nodiscard]] TerraformInfo describe_object(const address::Instance& address,
                                            const address::ProviderConfig& provider,
                                            const std::string& unit, const Secrets& secrets);
/// "RUN/COLLECTION/ID". An object has the same id in every run.
[[nodiscard]] std::string member_name(std::string_view run, std::string_view collection,
                                      const TerraformInfo& object);

}  // namespace loam::server::worker
