#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/service/call.h"

// All of these need the role `applier`.
namespace loam::server {

/// Only the input fields of `wanted` count.
Operation create_deployment(const Call& call, const std::string& location, const std::string& id,
                            const Deployment& wanted);
/// Takes the fields that `mask` names from `wanted`; with no mask, those that are not empty. Adds a
/// revision, unless `mask` names only what no run depends on, such as labels. A variable of the
/// environment that has the value `hidden_value` keeps the one that it has.
Operation update_deployment(const Call& call, const std::string& name, const Deployment& wanted,
                            const std::vector<std::string>& mask);

enum class DeletePolicy : std::uint8_t { destroy, abandon };
/// A deployment that has revisions needs `force`. One whose outputs another uses is refused.
Operation delete_deployment(const Call& call, const std::string& name, DeletePolicy policy,
                            bool force);

/// Adds a revision that makes the preview's changes and no others, with its settings and commit.
Operation apply_preview(const Call& call, const std::string& name);
/// Adds a revision for `trigger.commit`, which has reached the deployment's branch. It needs
/// review; `preview` names the reviewed plan, or is empty. Nothing if the commit has had a revision
/// from a webhook already.
std::optional<Operation> apply_commit(const Call& call, const std::string& name,
                                      const Trigger& trigger, const std::string& preview);
/// Lets a waiting revision go on. If `plan_digest` is given, it must be that of the waiting plan.
Operation approve_revision(const Call& call, const std::string& name,
                           const std::string& plan_digest = {});

/// Keeps a .tar.gz for a day, or as long as what uses it. Gives the name for `UploadSource`.
[[nodiscard]] std::string store_upload(const Call& call, const std::string& location,
                                       std::string_view archive);

}  // namespace loam::server
