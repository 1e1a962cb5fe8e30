#pragma once

#include <string>

#include "server/service/call.h"

namespace loam::server {

/// Needs the role that starting it did. What is queued or waits for approval fails at once; a run
/// is interrupted by its worker. Does nothing if the operation is done.
void cancel_operation(const Call& call, const std::string& name);
/// For an `applier`. It must be done.
void delete_operation(const Call& call, const std::string& name);

/// Each change in the state of a preview or revision that has a trigger schedules a chore of this
/// kind. Its body is the `Trigger` as stored JSON; there is one for each pull request, or for each
/// commit that has none.
inline constexpr const char* report_chore = "report";
void schedule_report(Transaction& tx, const Trigger& trigger);

}  // namespace loam::server
