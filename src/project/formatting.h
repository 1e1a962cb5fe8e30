#pragma once

#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/environment.h"

namespace loam::project {

struct FormatOptions {
  bool write = false;
  bool diff = false;
  bool recursive = false;
  std::string directory;    // Absolute. Targets and names are relative to it.
  Environment environment;  // Finds the `diff` program.
};

struct Formatted {
  std::string name;
  std::string text;  // Empty after an error.
  std::string diff;
  bool changed = false;
};

/// Formats bytes that are in no file, and so writes nothing.
[[nodiscard]] Formatted format_text(std::string name, const std::string& bytes,
                                    const FormatOptions& options, Diagnostics& diagnostics);

/// Formats files and the files in folders, on all cores. No targets stand for `options.directory`.
[[nodiscard]] std::vector<Formatted> format_files(std::vector<std::string> targets,
                                                  const FormatOptions& options,
                                                  Diagnostics& diagnostics);

}  // namespace loam::project
