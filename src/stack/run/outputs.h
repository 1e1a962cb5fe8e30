#pragma once

#include <map>
#include <string>

#include "stack/run/context.h"

// The outputs that a unit sees of its dependencies. Each is an object, with sensitive marks.
namespace loam::stack {

[[nodiscard]] Value outputs_of(const state::State& state);
/// Unknown where the plan leaves them so.
[[nodiscard]] Value outputs_of(const plan::Plan& plan);

/// For the backend of a unit whose module runs in `directory`.
[[nodiscard]] backend::Site backend_site(const std::string& directory, Environment environment,
                                         const Cancellation& cancellation);

inline constexpr Code not_applied_code = "dependency-not-applied"_code;

struct DependencyOutputs {
  Value truth;                  // Unknown where no real value exists yet.
  Value stand_in;               // The same, with stored outputs or mocks in those places.
  bool is_provisional = false;  // Whether `truth` differs from what is stored.
  bool is_mocked = false;       // Whether even `truth` is made up.
};

/// For a `dependency` block. A command that needs real values gets those, an error, or mocks
/// that it must not rest on.
[[nodiscard]] DependencyOutputs dependency_outputs(RunContext& context, const Section& dependency,
                                                   const CommandLine& command,
                                                   Diagnostics& diagnostics);

/// The same names, each with an unknown.
[[nodiscard]] Value without_values(const Value& outputs);
/// `truth` with the parts of `other` in the place of its unknowns.
[[nodiscard]] Value fill_unknowns(const Value& truth, const Value& other);

}  // namespace loam::stack
