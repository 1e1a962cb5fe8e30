#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "base/diagnostic.h"
#include "base/environment.h"

// For repositories that compile a provider into a Pulumi bridge.
namespace loam::upgrade::bridge {

struct Options {
  std::string folder;     // Absolute: the repository, or a part of it.
  std::string directory;  // Files are named as seen from here.
  Environment environment;
  std::string upstream;  // `[MODULE@]VERSION` to move the provider to, or empty.
  std::string bridge;    // The version to move the bridge to, or empty for the one that is needed.
  bool dry_run = false;
  bool allow_dirty = false;
};

enum class Fit : std::uint8_t { fits, lacks_methods, unknown };

/// What Go selects for one module or workspace. Modules are written `PATH VERSION`.
struct Selection {
  std::string file;
  std::string bridge;
  std::string pf;  // Empty unless the separate module is in use.
  std::string sdk;
  std::string protocol;
  std::string protocol_required_by;
  Fit fit = Fit::unknown;
  std::vector<std::string> missing_methods;
  /// For an SDK that fits: the first later protocol library that it does not, and for lack of what.
  std::string first_misfit;
  std::vector<std::string> later_methods;
};

struct Report {
  struct File {
    std::string name;
    std::vector<std::string> changes;
  };

  std::vector<Selection> selections;
  std::vector<File> files;  // That `fix` changes.
};

/// Each cause of trouble is an error, which says what `fix` would do about it.
[[nodiscard]] Report check(const Options& options, const Cancellation& cancellation,
                           Diagnostics& diagnostics);
/// Reports what Go selects afterwards. After an error no file has changed.
[[nodiscard]] Report fix(const Options& options, const Cancellation& cancellation,
                         Diagnostics& diagnostics);

[[nodiscard]] std::string report_text(const Report& report);
[[nodiscard]] std::string report_json(const Report& report, const Diagnostics& diagnostics);

}  // namespace loam::upgrade::bridge
