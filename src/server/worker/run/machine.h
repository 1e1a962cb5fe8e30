#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "base/guard.h"
#include "server/log.h"
#include "server/worker/options.h"
#include "server/worker/run/secrets.h"

namespace loam::server::worker {

/// A folder that belongs to one run, and is removed with it.
class RunFolder {
 public:
  /// Takes the first of `names` that is free, or else a random one.
  explicit RunFolder(const Options& options, const std::vector<std::string>& names = {});
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  [[nodiscard]] std::string path(std::string_view name) const { return resolve_path(path_, name); }

 private:
  std::string path_;
  Descriptor lease_;  // Tells it from a folder that a dead worker left.
};

/// What a command may touch on the worker's machine. Paths are as the worker sees them.
struct Room {
  std::string folder;      // Its home and its temporary files are here too.
  std::string cache;       // Empty for one that goes with the folder.
  Descriptor cache_lease;  // Keeps it from being swept away.
};

/// What all runs on this machine have in common. Thread-safe.
class Machine {
 public:
  /// Finds out whether runs can be confined. Throws if they must be and cannot.
  Machine(Options options, Log& log);

  [[nodiscard]] const Options& options() const { return options_; }
  /// Where a room's folder is for the commands in it. If they are confined, that is always the same
  /// place, so that absolute paths do not differ from run to run.
  [[nodiscard]] std::string inside(const Room& room) const;
  /// `key` names the runs that may trust what each other left in a cache.
  [[nodiscard]] Room make_room(const std::string& folder, const std::string& key) const;
  /// With the environment that every run gets.
  [[nodiscard]] GuardedCommand loam_command(const Room& room, std::vector<std::string> words) const;
  [[nodiscard]] Secrets passed_secrets() const;

  /// Removes the folders that dead workers left, and the caches that are no longer used.
  void sweep() const;

 private:
  [[nodiscard]] std::string find_obstacle_to_confinement() const;

  Options options_;
  Environment environment_;
  std::vector<os::Mount> mounts_;  // Empty if runs are not confined.
};

}  // namespace loam::server::worker
