#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/environment.h"
#include "provider/provider.h"

namespace loam::provider {

/// An installed provider.
struct Plugin {
  std::string executable;
  std::string package_hash;  // Empty for a development override, whose schema is never stored.
  std::string version;       // For messages.
};

struct PluginOptions {
  std::map<address::Provider, Plugin> plugins;
  std::string cache_directory;  // Loam's private cache; empty to store no schemas.
  std::string working_directory;
  Environment environment;  // For the processes. Also the source of `TF_REATTACH_PROVIDERS`.
  /// Gets each line that a provider logs or prints, from any thread. If it is empty, providers
  /// are told not to log.
  std::function<void(const address::Provider&, std::string_view line)> log;
};

/// Providers that are separate programs. It must outlive the providers that it starts; destroying
/// it waits until all their processes are gone.
class PluginFactory : public Factory {
 public:
  /// Kills every process, removes their temporary folders and starts no more; calls in flight
  /// fail. For a second interrupt. May be called from any thread.
  virtual void kill_all() = 0;
};

/// Cheap: nothing is read or started before it is asked for.
[[nodiscard]] std::unique_ptr<PluginFactory> make_plugin_factory(PluginOptions options);

/// The providers that `TF_REATTACH_PROVIDERS` names. They need no installation or lock entry.
Expected<std::vector<address::Provider>> reattached_providers(const Environment& environment);

}  // namespace loam::provider
