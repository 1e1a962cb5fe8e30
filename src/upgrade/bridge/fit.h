#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "upgrade/bridge/repository.h"

// What the modules' own files say of which of them go together.
namespace loam::upgrade::bridge {

/// Those whose method sets decide whether an SDK fits, for the library to study.
[[nodiscard]] std::set<std::string> deciding_folders();

/// The methods that a protocol library demands of a provider server and an SDK's server lacks.
/// Nothing if the source of either cannot be had, or has no such type.
[[nodiscard]] std::optional<std::vector<std::string>> missing_methods(go::Library& library,
                                                                      const go::ModuleId& protocol,
                                                                      const go::ModuleId& sdk);

/// The SDK that a bridge is built with. Nothing if that is the ordinary one.
[[nodiscard]] std::optional<go::ModuleId> fork_of(const go::ModFile& bridge);

/// Whether a bridge holds the packages of the `pf` module.
[[nodiscard]] bool has_taken_in_pf(go::Library& library, const go::ModuleId& bridge);

}  // namespace loam::upgrade::bridge
