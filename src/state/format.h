#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "state/state.h"

// State format 4, as OpenTofu writes it.
namespace loam::state {

/// The code for a state that is no whole document, as opposed to one of another kind.
inline constexpr Code damaged_code = "state-damaged"_code;

/// Takes any encoding that `decode_text` does; no bytes at all are an empty state. Gives nothing,
/// after an error that shows `name`, if the state is damaged, encrypted, too old or too new.
[[nodiscard]] std::optional<State> read_state(std::string bytes, std::string_view name,
                                              Diagnostics& diagnostics);

/// One line, with its line end.
[[nodiscard]] std::string write_state(const State& state);

/// Whether they have the same objects and provider key.
[[nodiscard]] bool same_instance(const Instance& a, const Instance& b);

/// Whether they have the same resources, outputs and checks. Lineage, serial and provider
/// versions do not count, but the hints of objects do.
[[nodiscard]] bool same_content(const State& a, const State& b);

}  // namespace loam::state
