#pragma once

#include <string>
#include <vector>

#include "address/target.h"
#include "base/diagnostic.h"
#include "state/state.h"

// What the state commands do to a state in memory. After an error the state is unchanged.
namespace loam::state {

/// In the order for people. A target of the root module finds all.
[[nodiscard]] std::vector<address::Instance> find_instances(const State& state,
                                                            const address::Target& target);

/// For `state list`: the instances of each target, or all if there is none. A target that finds
/// nothing is an error. If `id` is not empty, keeps only objects with that `id` attribute.
[[nodiscard]] std::vector<address::Instance> list_instances(
    const State& state, const std::vector<address::Target>& targets, std::string_view id,
    Diagnostics& diagnostics);

/// Gives the instances that were removed, and warns of each target that finds nothing.
std::vector<address::Instance> remove_instances(State& state,
                                                const std::vector<address::Target>& targets,
                                                Diagnostics& diagnostics);

/// Gives the resources that were changed.
std::vector<address::AbsResource> replace_provider(State& state, const address::Provider& from,
                                                   const address::Provider& to);

/// False if nothing was changed. A missing instance is an error, or a warning if it is allowed.
bool set_tainted(State& state, const address::Instance& address, bool tainted, bool allow_missing,
                 Diagnostics& diagnostics);

/// Whether `state push` may put `incoming` in the place of `stored` without being forced.
[[nodiscard]] bool check_successor(const State& stored, const State& incoming,
                                   Diagnostics& diagnostics);

/// Advice for an address that is not in the state: a likely one, or how to list them.
[[nodiscard]] std::string suggest_address(const State& state, const address::Target& target);

}  // namespace loam::state
