#include <fmt/core.h>

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "backend/kinds/kind.h"
#include "backend/kinds/known_versions.h"
#include "backend/kinds/s3/locks.h"
#include "backend/kinds/s3/settings.h"
#include "base/file.h"
#include "base/hash.h"

namespace loam::backend {
namespace s3 {
namespace {

constexpr const char* digest_column = "Digest";
/// Announces a write, so that a crash between the object and its digest locks nobody out for good.
/// Any engine's next write of the row drops it.
constexpr const char* next_digest_column = "LoamNextDigest";

std::string digest_row(const Store& store, const std::string& key) {
  return store.path(key) + "-md5";
}

class S3Storage final : public Storage {
 public:
  S3Storage(std::shared_ptr<const Store> store, std::string key, const Cancellation* cancellation)
      : store_(std::move(store)),
        key_(std::move(key)),
        locks_(*store_, key_),
        cancellation_(cancellation) {}

  [[nodiscard]] std::string name() const override {
    const std::string& endpoint = store_->bucket().endpoint();
    const bool is_aws = endpoint.ends_with(".amazonaws.com");
    return fmt::format("s3://{}{}", store_->path(key_), is_aws ? "" : " at " + endpoint);
  }

  [[nodiscard]] std::string read() override {
    // A writer may be between the object and its digest, or a store may lag behind its writes.
    for (std::chrono::milliseconds wait(100);; wait *= 2) {
      auto object = store_->get(key_);
      if (object && object->body.empty()) throw_empty_state(name());
      std::string bytes = object ? std::move(object->body) : std::string();
      const std::string mismatch = check_digest(bytes);
      if (mismatch.empty()) {
        if (!lock_id_.empty()) known_.note_read(bytes);
        return bytes;
      }
      const Cancellation never;
      if (wait > std::chrono::seconds(1) ||
          !(cancellation_ != nullptr ? *cancellation_ : never).sleep_for(wait)) {
        throw std::runtime_error(mismatch);
      }
    }
  }

  void write(std::string_view bytes) override {
    if (!lock_id_.empty()) {
      known_.demand_right_to_write(locks_.fate(lock_id_), *this);
      known_.note_write(bytes);
    }
    const Table* table = store_->table();
    const std::string row = digest_row(*store_, key_);
    const std::string next = table == nullptr ? "" : to_hex(digest(Digest::md5, bytes));
    if (const std::string last = std::exchange(digest_, ""); !last.empty()) {
      table->put(row, {{digest_column, last}, {next_digest_column, next}});
    }
    store_->put(key_, bytes, store_->settings().state_tags);
    if (table != nullptr) table->put(row, {{digest_column, next}});
    digest_ = next;
  }

  [[nodiscard]] std::optional<LockInfo> try_lock(LockInfo& info) override {
    info.path = store_->path(key_);
    auto holder = locks_.take(info);
    if (!holder) lock_id_ = info.id;
    return holder;
  }

  void unlock() override { locks_.release(std::exchange(lock_id_, ""), Locks::Demand::all); }
  void force_unlock(const std::string& id) override { locks_.release(id, Locks::Demand::any); }

 private:
  /// What is wrong, or nothing if the table has no digest or expects these bytes.
  std::string check_digest(std::string_view bytes) {
    const Table* table = store_->table();
    if (table == nullptr) return {};
    const std::string id = digest_row(*store_, key_);
    const net::Fields row = table->get(id);
    const std::string expected = net::field(row, digest_column);
    const std::string found = bytes.empty() ? "" : to_hex(digest(Digest::md5, bytes));
    if (!expected.empty() && expected != found) {
      if (found.empty() || found != net::field(row, next_digest_column)) {
        return mismatch_text(id, expected, found);
      }
      if (!lock_id_.empty()) table->put(id, {{digest_column, found}});
    }
    digest_ = found;
    return {};
  }

  [[nodiscard]] std::string mismatch_text(const std::string& row, const std::string& expected,
                                          const std::string& found) const {
    return fmt::format(
        "state data in S3 does not have the expected content.\n\n"
        "The row \"{}\" of the DynamoDB table {} expects the digest {}, but {} {}. It may have "
        "been changed or restored by hand, or written without the table. If it is as it should "
        "be, {}",
        row, store_->table()->name(), expected, name(),
        found.empty() ? "does not exist" : "has " + found,
        found.empty() ? "delete that row" : "set that row's Digest to " + found);
  }

  std::shared_ptr<const Store> store_;
  std::string key_;
  Locks locks_;
  const Cancellation* cancellation_;
  std::string lock_id_;
  KnownVersions known_;
  std::string digest_;  // Of the stored state, if there is a table and we know it.
};

class S3Backend final : public Backend {
 public:
  S3Backend(Settings settings, const Cancellation* cancellation)
      : store_(std::make_shared<const Store>(std::move(settings))), cancellation_(cancellation) {}

  [[nodiscard]] std::vector<std::string> workspaces() const override {
    const std::string prefix = workspace_prefix();
    std::vector<std::string> names;
    for (const std::string& key : workspace_keys().value_or(std::vector<std::string>())) {
      if (!key.starts_with(prefix)) continue;
      std::string name = key.substr(prefix.size(), key.find('/', prefix.size()) - prefix.size());
      if (!name.empty() && key_of(name) == key) names.push_back(std::move(name));
    }
    return workspace_list(std::move(names));
  }

  [[nodiscard]] bool hides_workspaces() const override { return !workspace_keys(); }

  void delete_workspace(const std::string& name) override {
    // In this order, as a digest without its state would refuse the name for ever.
    const std::string key = key_of(name);
    if (store_->table() != nullptr) store_->table()->remove(digest_row(*store_, key));
    store_->bucket().remove(key);
  }

  [[nodiscard]] std::unique_ptr<Storage> storage(const std::string& workspace) const override {
    return std::make_unique<S3Storage>(store_, key_of(workspace), cancellation_);
  }

 private:
  [[nodiscard]] std::string workspace_prefix() const {
    const std::string& folder = store_->settings().workspace_key_prefix;
    return folder.empty() ? "" : folder + "/";
  }

  [[nodiscard]] std::string key_of(const std::string& workspace) const {
    const std::string& key = store_->settings().key;
    if (workspace == default_workspace) return key;
    return clean_path(fmt::format("{}{}/{}", workspace_prefix(), workspace, key));
  }

  /// Nothing if the list is denied.
  [[nodiscard]] std::optional<std::vector<std::string>> workspace_keys() const {
    try {
      return store_->bucket().list(workspace_prefix());
    } catch (const net::CloudError& error) {
      // Policies often grant a team its own key and nothing else.
      const bool is_usual = store_->settings().workspace_key_prefix == usual_workspace_prefix;
      if (!is_usual || error.code() != "AccessDenied") throw;
      store_->demand_credentials();  // The denial may have been that of a role.
      return std::nullopt;
    }
  }

  std::shared_ptr<const Store> store_;
  const Cancellation* cancellation_;
};

std::shared_ptr<Backend> open_s3(const SettingsReader& reader, const Context& context) {
  Settings settings = read_settings(reader, context);
  if (reader.failed()) return nullptr;
  return std::make_shared<S3Backend>(std::move(settings), context.cancellation);
}

}  // namespace
}  // namespace s3

Kind s3_kind() { return {s3::settings_shape(), s3::open_s3}; }

}  // namespace loam::backend
