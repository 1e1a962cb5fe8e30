#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "stack/session.h"

namespace loam::stack {

inline constexpr Code missing_output_code = "missing-dependency-output"_code;

/// By path, the role that a file's AWS functions ask with: the one that it sets or includes.
using FileRoles = std::map<std::string, Role>;

struct ReadRequest {
  std::string path;               // Of a unit's or a stack's file.
  FileRoles roles;                // The others have that of the options.
  std::string working_directory;  // Empty while that is not known.
  /// A draft is read before dependencies have run. It starts no program for `inputs` or `generate`,
  /// and defers the errors of all that is not needed to order the units.
  bool is_draft = false;
  /// Gives the outputs for a `dependency` block, when they are first used. Empty: all are unknown.
  std::function<Value(const Section& dependency, Diagnostics&)> outputs;
};

/// A folder that must run first, and where that is said.
struct Need {
  std::string directory;
  Range range;
};

struct UnitSettings {
  Section merged;  // With the includes. The paths of dependencies are absolute.
  std::vector<Need> needs;
  std::set<std::string> files_read;  // Also folders, and files that were looked for in vain.
  std::set<std::string> included;
  FileRoles roles;
  bool used_credentials = false;
  Diagnostics deferred;
};

[[nodiscard]] UnitSettings read_unit(Session& session, const ReadRequest& request,
                                     Diagnostics& diagnostics);

}  // namespace loam::stack
