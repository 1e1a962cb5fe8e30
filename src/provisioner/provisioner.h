#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "base/diagnostic.h"
#include "base/environment.h"
#include "base/expected.h"
#include "schema/schema.h"

// `local-exec`, `remote-exec` and `file`. Values have no marks here: the caller hides the output
// and the failure's text where the configuration is sensitive.
namespace loam::provisioner {

/// Null if there is no such provisioner.
[[nodiscard]] schema::BlockPtr find_schema(std::string_view type);
[[nodiscard]] schema::BlockPtr connection_schema();

/// What can be told from a configuration that may hold unknowns. Errors get the place `range`.
void validate(std::string_view type, const Value& config, const Range& range,
              Diagnostics& diagnostics);

struct Request {
  std::string_view type;
  Value config;
  Value connection;  // Null if there is no such block.
  const std::string& directory;
  const Environment& environment;
  const Cancellation& cancellation;
  std::function<void(std::string_view line)> output;
};

/// Nothing on success.
[[nodiscard]] std::optional<Failure> run(const Request& request);

}  // namespace loam::provisioner
