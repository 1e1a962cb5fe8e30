#pragma once

#include <string>
#include <vector>

#include "base/semver.h"
#include "install/hosts.h"
#include "install/modules/getters.h"
#include "install/once_map.h"

namespace loam::install::modules {

/// A module that is on this machine. Its package is not to be written to, and may go with the
/// fetcher.
struct Fetched {
  Package package;
  std::string subfolder;  // Where in the package the module is; "." for its top.
  std::string version;    // Only for a module from a registry.

  /// Makes `destination` a copy of the whole package, or a link to a folder of the user's. What was
  /// there stays if this fails.
  void place(const std::string& destination) const;
};

/// Turns sources into folders. Each package, moving ref and list of versions is asked for once in
/// the life of a fetcher, and a failure is remembered too. Thread-safe.
class Fetcher {
 public:
  /// `hosts` must outlive this. `git` and `hg` start in the directory of `layout`, and its data
  /// directory serves for work in progress. With `refresh`, a registry is asked again even about a
  /// version that the store has.
  Fetcher(const Hosts& hosts, Layout layout, std::string cache_directory, bool refresh);

  /// Takes any source that is not local. Throws what `report_fetch_failure` reports.
  [[nodiscard]] Fetched fetch(const std::string& source, const std::string& constraints = {}) const;

 private:
  [[nodiscard]] Fetched from_registry(const std::string& module,
                                      const std::string& constraints) const;
  [[nodiscard]] Fetched registry_version(const std::string& module, const Version& version) const;
  /// Takes a source that a server gave, after `redirects` others.
  [[nodiscard]] Fetched follow(const std::string& source, int redirects) const;
  [[nodiscard]] Package get(const std::string& package, int redirects) const;
  [[nodiscard]] Package get_redirected(const Location& location, int redirects) const;

  Store store_;
  Getting getting_;
  bool refresh_;
  mutable OnceMap<Package> packages_;
  mutable OnceMap<std::vector<Version>> versions_;
  mutable OnceMap<Fetched> releases_;
};

}  // namespace loam::install::modules
