#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "project/project.h"

// Typed SDKs and the programs that are written with them, as the layers above see them.
namespace loam::codegen {

struct GeneratedSdk {
  std::string language;
  std::string directory;  // Relative to the root module. It may start with `..`.
  std::size_t files = 0;
  std::size_t changed = 0;  // Written or removed.
};

/// The folders that `regenerate_sdks` would write to, relative to `directory`.
[[nodiscard]] std::vector<std::string> sdk_directories(const std::string& directory,
                                                       Diagnostics& diagnostics);

/// Regenerates each SDK that `loam.hcl` names or whose manifest lies below the root module, from
/// the providers that are locked and installed. Empty if there are none. Nothing after adding an
/// error, and then no file has changed.
[[nodiscard]] std::optional<std::vector<GeneratedSdk>> regenerate_sdks(project::Project& project,
                                                                       Diagnostics& diagnostics);

struct ProgramRun {
  bool ran = false;      // False if the directory has no program.
  bool changed = false;  // Whether `program.tf.json` did.
  std::string command;
  std::string printed;
};

/// Runs the program that `loam.hcl` names, writes `program.tf.json`, and adds the program's secrets
/// to `options.inputs`. Call it before a `Project` is made from `options`. Nothing after adding an
/// error, which holds the command and its output, and then no file has changed.
[[nodiscard]] std::optional<ProgramRun> run_program(project::Options& options,
                                                    const Cancellation& cancellation,
                                                    Diagnostics& diagnostics);

struct ProgramPlace {
  SourcePtr source;  // Named relative to the root module. Keeps `range.file` alive.
  Range range;
};

/// The part of the program that `emitted` came from. Nothing if `emitted` is not in a
/// `program.tf.json`, or the program's file is gone. `directory` is the root module's.
[[nodiscard]] std::optional<ProgramPlace> program_place(const std::string& directory,
                                                        const Range& emitted);
/// Moves a diagnostic about `program.tf.json` to the program. Leaves any other as it is.
void point_at_program(const std::string& directory, Diagnostic& diagnostic);

}  // namespace loam::codegen
