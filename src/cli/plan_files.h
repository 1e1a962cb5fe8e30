#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/invocation.h"

// How `show` and `diff` read a plan of any engine. Each gives nothing after adding an error.
namespace loam::cli {

/// `-install`
[[nodiscard]] Flags plan_reading_flags();

/// `bytes` is the content of the file `name`.
[[nodiscard]] std::optional<plan::Plan> decode_any_plan(Invocation& invocation,
                                                        std::string_view bytes,
                                                        const std::string& name);
[[nodiscard]] std::optional<plan::Plan> load_any_plan(Invocation& invocation,
                                                      const std::string& name);
/// The bytes of a plan or state, decrypted if need be. Nothing after adding an error.
[[nodiscard]] std::optional<std::string> read_shown_file(Invocation& invocation,
                                                         const std::string& name);

/// Without the secrets that a unit was given, unless `-show-sensitive` asks for them. Nothing if
/// that is the plan itself.
[[nodiscard]] std::optional<plan::Plan> concealed_plan(const Invocation& invocation,
                                                       const plan::Plan& plan);
/// Prints the plan that was just made.
void view_plan(Invocation& invocation, const plan::Plan& plan);

}  // namespace loam::cli
