#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/service/call.h"

// A deployment's state for people: the API's verbs and the `http` backend share one lock. No
// revision starts while it is held. All of these need the role `applier`. `unit` is empty except in
// a Terragrunt tree.
namespace loam::server {

/// A person's lock or, while a revision runs, one that stands for it.
[[nodiscard]] std::optional<Lock> current_lock(Transaction& tx, const Deployment& deployment);
/// Fills in the id, holder and time if they are empty. Refuses as `aborted` if another has it.
Operation lock_deployment(const Call& call, const std::string& name, Lock lock = {});
/// Stores the drafts.
Operation unlock_deployment(const Call& call, const std::string& name, const std::string& lock_id);

/// `owner` is a deployment or a revision. It is audited, so the transaction must be a writing one.
[[nodiscard]] std::optional<std::string> export_state(const Call& call, const std::string& owner,
                                                      const std::string& unit, bool draft = false);
/// Keeps a draft until the unlock.
void import_state(const Call& call, const std::string& name, const std::string& unit,
                  const std::string& lock_id, std::string_view state);
/// At once. `lock_id` may be empty if nobody has the lock.
void replace_state(const Call& call, const std::string& name, const std::string& unit,
                   const std::string& lock_id, std::string_view state);
void delete_state(const Call& call, const std::string& name, const std::string& unit,
                  const std::string& lock_id);

}  // namespace loam::server
