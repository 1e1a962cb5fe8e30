#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "config/config.h"
#include "config/files.h"
#include "config/input.h"

namespace loam::config {

/// What module sources, module versions and the backend block may use.
struct EarlyContext {
  std::string directory;        // Of the root module; absolute.
  std::string start_directory;  // What `path.cwd` gives.
  std::string home_directory;
  std::string workspace = "default";
  /// The value given for a root variable, if any. Asked at most once for each, and only for those
  /// that are used this early, so it may prompt. May be empty.
  std::function<std::optional<Input>(const Variable&, Diagnostics&)> root_variable;
};

/// Gives the folder of a called module, as a path for `Files`, or nothing after adding an error.
/// Of `child`, only `path`, `parent`, `call`, `source` and `version` are set.
using Locator = std::function<std::optional<std::string>(const Config& child, Diagnostics&)>;

/// Gives the host of provider sources that name none. `spelled_out` holds the providers whose
/// sources do name one: that those appear in a lock file or state says nothing about the default.
using HostChooser = std::function<std::string(const std::set<address::Provider>& spelled_out)>;

/// Is shown the tree with `hashicorp/NAME` for each name that has no source, and gives those names
/// that mean something else. May be empty.
using SourceChooser = std::function<InferredSources(const Config& root)>;

class TreeLoader;

/// Loads in two steps, because the root module names the backend, whose state the rest may need.
class Loader {
 public:
  /// Reads the root module. `files` must outlive the loader.
  Loader(const Files& files, EarlyContext context, Diagnostics& diagnostics);
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  ~Loader();

  /// As much as could be read; it has no `files` if the folder holds no configuration.
  /// Its provider addresses are set only by `load_tree`.
  [[nodiscard]] const Module& root() const;
  /// The root module's variables, locals and functions, for the backend block. Not thread-safe.
  [[nodiscard]] const hcl::Scope& backend_scope() const;

  /// Call it once. Never null, but incomplete after errors. The tree may outlive the loader.
  [[nodiscard]] std::unique_ptr<Config> load_tree(const Locator& locate,
                                                  const HostChooser& choose_host,
                                                  Diagnostics& diagnostics,
                                                  const SourceChooser& choose_sources = {});

 private:
  std::unique_ptr<TreeLoader> tree_;
};

/// Folders by `module_key`, as a saved plan holds them.
using ModuleDirectories = std::map<std::string, std::string>;

/// The names of the calls, joined by dots. Empty for the root.
[[nodiscard]] std::string module_key(const address::ModulePath& path);
[[nodiscard]] ModuleDirectories module_directories(const Config& root);
[[nodiscard]] Locator locate_in(ModuleDirectories directories);

}  // namespace loam::config
