#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "server/model/records.h"

// These files often hold secrets, so a problem in one is given by its line's number, not its text.
namespace loam::server::client {

/// A `.tfvars` or `.tfvars.json` file.
[[nodiscard]] std::map<std::string, InputValue> read_inputs_file(const std::string& path,
                                                                 Diagnostics& diagnostics);

/// Lines of `NAME=VALUE`, perhaps after `export` and with the value in quotes. Nothing is expanded.
[[nodiscard]] TextMap read_environment_file(const std::string& path, Diagnostics& diagnostics);

[[nodiscard]] bool is_variable_name(std::string_view name);

}  // namespace loam::server::client
