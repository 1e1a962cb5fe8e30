#pragma once

#include <string>

#include "server/service/call.h"

namespace loam::server {

/// For a `planner`, unless it has its own upload, environment, external values or pool, or another
/// repository than its deployment: then for an `applier`. Takes the input fields of `wanted`, and
/// its `trigger` and `commit`. What it leaves out comes from its deployment. An empty `id` gets a
/// random one. With the state `waiting_for_approval`, nothing is fetched or run until
/// `approve_preview`.
Operation create_preview(const Call& call, const std::string& location, const std::string& id,
                         const Preview& wanted);
/// For an `applier`.
Operation approve_preview(const Call& call, const std::string& name);
/// For a `planner`. Cancels its run, if there is one.
Operation delete_preview(const Call& call, const std::string& name);

}  // namespace loam::server
