#pragma once

#include <cstdint>
#include <string>

#include "config/module.h"

namespace loam::config {

/// A value given for a variable, before conversion.
struct Input {
  enum class Origin : std::uint8_t { caller, file, flag, environment, prompt, plan };

  Value value;
  Origin origin = Origin::caller;
  Range range;       // Of the expression, for a module call or a file.
  SourcePtr source;  // Keeps the range of a variables file alive.
};
using Inputs = ByName<Input>;

/// The variable's value: the input or the default, converted, with the marks that the variable
/// declares. `input` is null if none was given. After an error it is unknown.
/// `address` names the variable in messages. Validation rules are not run here.
[[nodiscard]] Value settle_variable(const Variable& variable, const Input* input,
                                    const std::string& address, Diagnostics& diagnostics);

}  // namespace loam::config
