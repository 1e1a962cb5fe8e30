#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancellation.h"
#include "engine/analysis/program.h"

namespace loam::engine {

/// The provider processes of one command: one for each configuration that it needs, never
/// configured twice. The first of a provider also serves validation. Thread-safe.
class ProviderPool {
 public:
  ProviderPool(provider::Factory& factory, const Cancellation& cancellation);
  ProviderPool(const ProviderPool&) = delete;
  ProviderPool& operator=(const ProviderPool&) = delete;
  /// Ends all processes, side by side.
  ~ProviderPool();

  /// Starts processes in the background until `count` have been asked for in all.
  void prepare(const address::Provider& provider, std::size_t count);

  /// A process for calls that need no configuration. Null after adding an error.
  provider::Provider* any(const address::Provider& provider, Diagnostics& diagnostics);

  /// Gives an instance of a provider node a process with these settings; it keeps the one that it
  /// has if they are unchanged. Returns the provider's complaints.
  provider::Problems configure(const Node& node, const address::InstanceKey& key,
                               const Value& settings, Diagnostics& diagnostics);
  /// Gives an instance of a mocked provider node the process of `any`, unconfigured.
  void pretend(const Node& node, const address::InstanceKey& key, Diagnostics& diagnostics);
  /// Null if that instance has not been configured.
  [[nodiscard]] provider::Provider* configured(NodeId node, const address::InstanceKey& key) const;

  /// A function that `declared` lists or the process offers, made callable. Null if there is none.
  const hcl::Function* function(provider::Provider& process,
                                const provider::ProviderSchema& declared, std::string_view name);

 private:
  struct First {
    std::once_flag started;
    provider::Provider* process = nullptr;
    Diagnostics problems;
    bool taken = false;  // By a configuration.
    std::size_t prepared = 0;
  };
  struct Configured {
    provider::Provider* process = nullptr;
    Value settings;
  };

  provider::Provider* start(const address::Provider& provider, Diagnostics& diagnostics);
  void stop_all();

  provider::Factory& factory_;
  mutable std::mutex mutex_;  // Guards the next four.
  std::vector<std::unique_ptr<provider::Provider>> processes_;
  std::map<address::Provider, First> first_;
  std::map<std::pair<NodeId, address::InstanceKey>, Configured> configured_;
  std::map<std::pair<provider::Provider*, std::string>, hcl::Function> functions_;
  std::optional<Cancellation::Subscription> on_cancel_;
};

}  // namespace loam::engine
