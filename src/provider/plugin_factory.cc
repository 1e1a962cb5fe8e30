#include "provider/plugin_factory.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <list>
#include <mutex>

#include "base/sharing.h"
#include "base/thread.h"
#include "provider/launch.h"
#include "provider/plugin_client.h"
#include "provider/plugin_provider.h"
#include "provider/plugin_schema.h"
#include "provider/schema_store.h"

namespace loam::provider {
namespace {

using ClientPtr = std::shared_ptr<PluginClient>;

/// Lets the factories of one process load and decode a stored schema once.
struct SharedSchema {
  std::mutex mutex;  // Held while it is being got, after the slot's `loading`.
  std::shared_ptr<const PluginSchema> schema;
};

/// All that the factory knows of one provider.
struct Slot {
  address::Provider provider;
  Plugin plugin;
  std::optional<wire::Endpoint> reattached;

  std::mutex loading;  // Held while the schema is being got. Guards the next two.
  bool schema_is_fresh = false;
  Problems load_problems;  // So that a broken provider is launched only once.

  // These are guarded by the factory's mutex.
  std::shared_ptr<const PluginSchema> schema;
  std::deque<ClientPtr> spares;  // Never configured; perhaps still starting.
  std::size_t lent = 0;          // Spares that are fetching the schema.
  std::size_t promised = 0;      // Calls of `prestart` that no `start` has followed yet.

  [[nodiscard]] std::string title() const {
    if (plugin.version.empty() || reattached) return provider.short_text();
    return fmt::format("{} {}", provider.short_text(), plugin.version);
  }
};

Problem start_problem(const Slot& slot, std::string_view cause) {
  return make_problem("provider-start-failed"_code, "Failed to load plugin schemas",
                      fmt::format("Provider {} could not be started: {}", slot.title(), cause),
                      fmt::format("Check that {} is a provider built for this machine; \"loam "
                                  "init\" installs it again.",
                                  slot.plugin.executable));
}

void report(const Problems& problems, Diagnostics& diagnostics) {
  for (const Problem& problem : problems) diagnostics.add(problem.diagnostic);
}

class ProcessFactory final : public PluginFactory {
 public:
  explicit ProcessFactory(PluginOptions options)
      : options_(std::move(options)),
        store_(options_.cache_directory, options_.environment),
        reattachments_(read_reattachments(options_.environment)) {
    for (const auto& [provider, plugin] : options_.plugins) add_slot(provider).plugin = plugin;
    if (!reattachments_) return;
    for (const auto& [provider, endpoint] : *reattachments_) {
      Slot& slot = add_slot(provider);
      slot.plugin = {.executable = endpoint.address};
      slot.reattached = endpoint;
    }
  }

  ~ProcessFactory() override {
    // Spares have done nothing that needs an orderly end. Large ones are slow to die, so they do
    // it side by side.
    for (auto& [provider, slot] : slots_) {
      for (const ClientPtr& spare : slot.spares) {
        endings_.emplace_back([spare] { spare->connection().kill(); });
      }
    }
  }

  ProviderSchemaPtr schema(const address::Provider& provider, Diagnostics& diagnostics) override {
    Slot* slot = find_slot(provider, diagnostics);
    return slot != nullptr ? load_schema(*slot, diagnostics) : nullptr;
  }

  bool refetch_schema(const address::Provider& provider) override {
    Diagnostics ignored;
    Slot* slot = find_slot(provider, ignored);
    if (slot == nullptr) return false;
    const std::lock_guard loading(slot->loading);
    const auto stored = current_schema(*slot);
    if (!stored || std::exchange(slot->schema_is_fresh, true)) return false;
    Problems problems;  // The caller is about to report an error of its own.
    const auto image = fetch_image(*slot, problems);
    if (!image || image->bytes() == stored->image().bytes()) return false;
    store_.save(slot->plugin.package_hash, *image);
    const auto shared = shared_schema(*slot);
    const std::lock_guard sharing(shared->mutex);
    shared->schema = std::make_shared<const PluginSchema>(*image);
    adopt(*slot, shared->schema);
    return true;
  }

  void prestart(const address::Provider& provider) override {
    Diagnostics ignored;
    Slot* slot = find_slot(provider, ignored);
    if (slot == nullptr) return;
    const std::lock_guard lock(mutex_);
    if (++slot->promised <= slot->spares.size() + slot->lent || killed_) return;
    slot->spares.push_back(launch(*slot));
  }

  void keep_spare(const address::Provider& provider) override {
    Diagnostics ignored;
    Slot* slot = find_slot(provider, ignored);
    if (slot == nullptr) return;
    const std::lock_guard lock(mutex_);
    if (slot->promised < slot->spares.size() + slot->lent || killed_) return;
    slot->spares.push_back(launch(*slot));
  }

  std::unique_ptr<Provider> start(const address::Provider& provider,
                                  Diagnostics& diagnostics) override {
    Slot* slot = find_slot(provider, diagnostics);
    const auto known = slot != nullptr ? load_schema(*slot, diagnostics) : nullptr;
    if (!known) return nullptr;
    {
      const std::lock_guard lock(mutex_);
      if (slot->promised > 0) --slot->promised;
    }
    Problems problems;
    const ClientPtr client = take_client(*slot, problems);
    const bool ready = client && (known->call_is_optional() || client->was_asked_for_schema() ||
                                  client->fetch_schema(problems));
    if (!ready) {
      report(problems, diagnostics);
      return nullptr;
    }
    return make_plugin_provider(
        client, [this, slot] { return current_schema(*slot); }, [this, client] { retire(client); });
  }

  void kill_all() override {
    const std::lock_guard lock(mutex_);
    killed_ = true;
    for (const auto& weak : connections_) {
      if (const auto connection = weak.lock()) connection->kill();
    }
  }

 private:
  Slot& add_slot(const address::Provider& provider) {
    Slot& slot = slots_[provider];
    slot.provider = provider;
    return slot;
  }

  Slot* find_slot(const address::Provider& provider, Diagnostics& diagnostics) {
    if (!reattachments_) {
      diagnostics.error("invalid-reattach-setting"_code, "Invalid TF_REATTACH_PROVIDERS")
          .because(reattachments_.error().message)
          .fix("Unset it, or set it to what the provider printed when it started in debug mode.");
      return nullptr;
    }
    if (const auto found = slots_.find(provider); found != slots_.end()) return &found->second;
    diagnostics.error("provider-unavailable"_code, "Failed to load plugin schemas")
        .because(fmt::format("Provider {} is not installed here.", provider.short_text()))
        .fix("Run \"loam init\".");
    return nullptr;
  }

  std::shared_ptr<const PluginSchema> current_schema(const Slot& slot) {
    const std::lock_guard lock(mutex_);
    return slot.schema;
  }

  [[nodiscard]] std::shared_ptr<SharedSchema> shared_schema(const Slot& slot) const {
    const std::string& hash = slot.plugin.package_hash;
    return hash.empty() ? std::make_shared<SharedSchema>()
                        : Sharing::slot<SharedSchema>("schema " + store_.path_for(hash));
  }

  void adopt(Slot& slot, std::shared_ptr<const PluginSchema> decoded) {
    const std::lock_guard lock(mutex_);
    slot.schema = std::move(decoded);
  }

  std::shared_ptr<const PluginSchema> load_schema(Slot& slot, Diagnostics& diagnostics) {
    const std::lock_guard loading(slot.loading);
    if (auto known = current_schema(slot)) return known;
    if (slot.load_problems.empty()) adopt(slot, find_schema(slot));
    report(slot.load_problems, diagnostics);
    return current_schema(slot);
  }

  /// From another factory, the store or the provider. Null after adding to the slot's problems.
  std::shared_ptr<const PluginSchema> find_schema(Slot& slot) {
    const auto shared = shared_schema(slot);
    const std::lock_guard sharing(shared->mutex);
    if (shared->schema) return shared->schema;
    std::optional<SchemaImage> image = store_.load(slot.plugin.package_hash);
    if (!image) {
      image = fetch_image(slot, slot.load_problems);
      slot.schema_is_fresh = true;
      if (!image) return nullptr;
      // A schema that is kept would lose the warnings that came with it.
      if (!slot.load_problems.empty()) return std::make_shared<const PluginSchema>(*image);
      store_.save(slot.plugin.package_hash, *image);
    }
    shared->schema = std::make_shared<const PluginSchema>(*image);
    return shared->schema;
  }

  /// The process that answers stays as a spare.
  std::optional<SchemaImage> fetch_image(Slot& slot, Problems& problems) {
    {
      const std::lock_guard lock(mutex_);
      ++slot.lent;
    }
    const ClientPtr client = take_client(slot, problems);
    auto image = client ? client->fetch_schema(problems) : std::nullopt;
    const std::lock_guard lock(mutex_);
    --slot.lent;
    if (image) slot.spares.push_front(client);
    return image;
  }

  /// Needs `mutex_`. Returns without waiting for the process.
  ClientPtr launch(const Slot& slot) {
    const Company company = slot.promised > core_count() ? Company::many : Company::few;
    auto connection = slot.reattached ? std::make_shared<wire::Connection>(*slot.reattached)
                                      : std::make_shared<wire::Connection>(make_launch(
                                            slot.provider, slot.plugin, options_, company));
    connections_.push_back(connection);
    return std::make_shared<PluginClient>(slot.title(), std::move(connection));
  }

  /// An open client: a spare if there is one. Null after adding a problem.
  ClientPtr take_client(Slot& slot, Problems& problems) {
    ClientPtr client;
    {
      const std::lock_guard lock(mutex_);
      if (!killed_) {
        if (slot.spares.empty()) slot.spares.push_back(launch(slot));
        client = std::move(slot.spares.front());
        slot.spares.pop_front();
      }
    }
    const auto failure = client ? client->connection().open() : Failure{"the run was interrupted."};
    if (!failure) return client;
    problems.push_back(start_problem(slot, failure->message));
    return nullptr;
  }

  /// Nothing has to wait for a process to end, except the end of the factory.
  void retire(ClientPtr client) {
    const std::lock_guard lock(mutex_);
    endings_.emplace_back([client = std::move(client)]() mutable {
      std::exchange(client, nullptr)->connection().shut_down();
    });
  }

  const PluginOptions options_;
  const SchemaStore store_;
  const Expected<Reattachments> reattachments_;
  std::map<address::Provider, Slot> slots_;  // Its keys never change.

  std::mutex mutex_;  // Guards the rest.
  bool killed_ = false;
  std::vector<std::weak_ptr<wire::Connection>> connections_;
  std::list<Thread> endings_;
};

}  // namespace

std::unique_ptr<PluginFactory> make_plugin_factory(PluginOptions options) {
  return std::make_unique<ProcessFactory>(std::move(options));
}

}  // namespace loam::provider
