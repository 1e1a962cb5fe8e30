#pragma once

#include "server/service/call.h"

// What each server does by itself now and then. It is safe for all to do so at once.
namespace loam::server {

/// Every few seconds. A check is a preview of the last applied revision.
void start_drift_checks(Store& store, const Policy& policy);
/// Every few minutes: old previews, operations, uploads and notes.
void remove_expired(Store& store);

}  // namespace loam::server
