#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/environment.h"

namespace loam::server::worker {

enum class Isolation : std::uint8_t { if_possible, required, off };

/// Paths are absolute.
struct Options {
  std::size_t workers = 2;  // Runs at once. With none, `Worker::run` returns at once.
  std::string pool;
  std::string program;         // The `loam` binary.
  std::string work_directory;  // For the runs' folders and caches. Made if it is missing.
  Environment environment;     // The worker's own, of which a run gets only a few variables.
  std::vector<std::string> passed_variables;  // The names of more that it gets.

  std::chrono::milliseconds run_timeout = std::chrono::hours(1);
  std::chrono::milliseconds lease = std::chrono::seconds(30);
  /// From interrupting a run to killing it; also how long a shutdown lets an apply go on.
  std::chrono::milliseconds grace = std::chrono::minutes(1);

  Isolation isolation = Isolation::if_possible;
  /// Files and folders that runs must not see: add each that holds a secret of the server's.
  std::vector<std::string> hidden_paths;
  std::vector<std::string> writable_paths;
};

}  // namespace loam::server::worker
