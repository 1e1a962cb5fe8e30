#pragma once

#include "server/model/records.h"

// Every record goes through here before it is shown. Nobody sees the values of an environment.
// Below `applier`, nobody sees the values of inputs or of sensitive outputs. Names stay.
namespace loam::server {

/// Stands for each value of an environment.
inline constexpr const char* hidden_value = "(hidden)";

[[nodiscard]] Deployment redacted(Deployment deployment, Role reader);
[[nodiscard]] Preview redacted(Preview preview, Role reader);
[[nodiscard]] Revision redacted(Revision revision, Role reader);

}  // namespace loam::server
