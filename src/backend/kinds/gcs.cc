// Google Cloud Storage: PREFIX/WORKSPACE.tfstate, locked by creating PREFIX/WORKSPACE.tflock.

#include <algorithm>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "backend/kinds/kind.h"
#include "backend/kinds/known_versions.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/strings.h"
#include "net/cloud.h"
#include "net/google/storage.h"

namespace loam::backend {
namespace gcs {
namespace {

constexpr std::string_view state_suffix = ".tfstate";

/// What the backend and its storages share.
struct Place {
  Place(net::HttpOptions options, net::google::BucketSettings settings)
      : http(std::move(options)), bucket(http, std::move(settings)) {}

  [[nodiscard]] std::string object(const std::string& workspace, std::string_view suffix) const {
    return (prefix + workspace).append(suffix);
  }

  net::HttpClient http;
  net::google::Bucket bucket;
  std::string prefix;  // Empty, or ends in a slash.
  net::google::ObjectKey key;
};

class ObjectStorage : public Storage {
 public:
  ObjectStorage(std::shared_ptr<const Place> place, const std::string& workspace)
      : place_(std::move(place)),
        state_(place_->object(workspace, state_suffix)),
        lock_(place_->object(workspace, ".tflock")) {}

  [[nodiscard]] std::string name() const override { return bucket().place(state_); }

  [[nodiscard]] std::string read() override {
    std::string bytes = fetch();
    if (!generation_.empty()) known_.note_read(bytes);
    return bytes;
  }

  void write(std::string_view bytes) override {
    if (!generation_.empty()) {
      known_.demand_right_to_write(lock_fate(), *this);
      known_.note_write(bytes);
    }
    bucket().write(state_, bytes, place_->key);
  }

  /// A lock's id is the generation of its object.
  [[nodiscard]] std::optional<LockInfo> try_lock(LockInfo& info) override {
    info.path = bucket().url(lock_);
    const std::string text = info.json();
    std::optional<std::string> generation = create_lock(text);
    if (!generation) {
      const std::optional<net::google::Object> held = bucket().read(lock_);
      if (!held) return LockInfo{.path = info.path};
      if (held->bytes != text) return holder_of(*held);
      generation = held->generation;  // An attempt whose reply was lost made it.
    }
    info.id = generation_ = *std::move(generation);
    return {};
  }

  void unlock() override { release(std::exchange(generation_, {})); }

  void force_unlock(const std::string& id) override {
    const std::optional<net::google::Object> held = bucket().read(lock_);
    const LockInfo holder = held ? holder_of(*held) : LockInfo();
    demand_lock_id(held ? &holder : nullptr, id, name());
    release(id);
  }

 private:
  [[nodiscard]] const net::google::Bucket& bucket() const { return place_->bucket; }

  [[nodiscard]] std::string fetch() const {
    std::optional<net::google::Object> object = bucket().read(state_, place_->key);
    if (!object) {
      // A missing bucket gives the same status as a missing object, but cannot be listed.
      if (std::ranges::count(bucket().list(state_), state_) == 0) return {};
      object = bucket().read(state_, place_->key);
      if (!object) throw_store_error("read", name(), "it is listed, but not found");
    }
    if (object->bytes.empty()) throw_empty_state(name());
    return std::move(object->bytes);
  }

  /// Gives its generation, or nothing if there is one already.
  [[nodiscard]] std::optional<std::string> create_lock(const std::string& text) const {
    try {
      return bucket().write(lock_, text, {}, "0");
    } catch (const std::runtime_error& error) {
      const auto* refusal = dynamic_cast<const net::CloudError*>(&error);
      if (refusal != nullptr && refusal->status() < 500) throw;
      // The request may have taken effect, and nobody else would release that lock.
      const std::optional<net::google::Object> held = bucket().read(lock_);
      if (!held || held->bytes != text) throw;
      return held->generation;
    }
  }

  [[nodiscard]] LockFate lock_fate() const {
    try {
      const std::optional<net::google::Object> held = bucket().read(lock_);
      if (!held) return LockFate::released;
      return held->generation == generation_ ? LockFate::kept : LockFate::taken;
    } catch (const std::runtime_error&) {
      return LockFate::kept;  // The state matters more.
    }
  }

  static LockInfo holder_of(const net::google::Object& lock) {
    LockInfo holder = LockInfo::from_json(lock.bytes);
    holder.id = lock.generation;
    return holder;
  }

  void release(const std::string& generation) const {
    if (generation.empty() || !bucket().remove(lock_, generation)) {
      throw_store_error("unlock", name(), "another run has taken the lock since");
    }
  }

  std::shared_ptr<const Place> place_;
  std::string state_;
  std::string lock_;
  std::string generation_;  // Of our lock.
  KnownVersions known_;
};

class BucketBackend : public Backend {
 public:
  explicit BucketBackend(std::shared_ptr<const Place> place) : place_(std::move(place)) {}

  [[nodiscard]] std::vector<std::string> workspaces() const override {
    std::vector<std::string> names;
    for (const std::string& object : place_->bucket.list(place_->prefix, "/")) {
      const std::string name = file_name(object);
      if (name.size() > state_suffix.size() && name.ends_with(state_suffix)) {
        names.push_back(name.substr(0, name.size() - state_suffix.size()));
      }
    }
    return workspace_list(std::move(names));
  }

  void delete_workspace(const std::string& name) override {
    place_->bucket.remove(place_->object(name, state_suffix));
  }

  [[nodiscard]] std::unique_ptr<Storage> storage(const std::string& workspace) const override {
    return std::make_unique<ObjectStorage>(place_, workspace);
  }

 private:
  std::shared_ptr<const Place> place_;
};

net::google::ObjectKey read_key(const SettingsReader& settings, const Context& context) {
  net::google::ObjectKey key{
      .kms_key_name = settings.text("kms_encryption_key", {"GOOGLE_KMS_ENCRYPTION_KEY"})};
  std::string given = settings.text("encryption_key", {"GOOGLE_ENCRYPTION_KEY"});
  if (given.empty()) return key;
  const std::string path = net::user_path(given, context.environment, context.directory);
  if (file_kind(path) == FileKind::regular) given = read_file(path);
  key.customer_key = from_base64(trim(given)).value_or("");
  if (!key.kms_key_name.empty()) {
    settings.refuse("encryption_key", "It cannot be used together with \"kms_encryption_key\".");
  } else if (key.customer_key.size() != 32) {
    settings.refuse("encryption_key", "It must be 32 bytes in base64, or a file that holds them.");
  }
  return key;
}

net::google::CredentialSettings read_credentials(const SettingsReader& settings,
                                                 const Context& context) {
  return net::google::with_environment(
      {.access_token = settings.text("access_token"),
       .credentials = settings.text("credentials", {"GOOGLE_BACKEND_CREDENTIALS"}),
       .impersonate_service_account = settings.text("impersonate_service_account",
                                                    {"GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT"}),
       .delegates = settings.texts("impersonate_service_account_delegates"),
       .directory = context.directory,
       .universe_domain = settings.text(
           "universe_domain", {"GOOGLE_BACKEND_UNIVERSE_DOMAIN", "GOOGLE_CLOUD_UNIVERSE_DOMAIN"},
           net::google::public_universe)},
      context.environment);
}

std::shared_ptr<Backend> open(const SettingsReader& settings, const Context& context) {
  net::HttpOptions http = context.http_options();
  // The service takes one write of an object each second, and throttles the rest.
  http.retries.attempts = 6;
  auto place = std::make_shared<Place>(
      std::move(http), net::google::BucketSettings{
                           .name = settings.required_text("bucket"),
                           .endpoint = settings.text("storage_custom_endpoint",
                                                     {"GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT",
                                                      "GOOGLE_STORAGE_CUSTOM_ENDPOINT"}),
                           .credentials = read_credentials(settings, context)});
  place->key = read_key(settings, context);
  place->prefix = settings.text("prefix");
  place->prefix.erase(0, place->prefix.find_first_not_of('/'));
  // Other engines tidy an object's name as they would a path.
  if (!place->prefix.empty()) place->prefix = clean_path(place->prefix) + '/';
  if (place->prefix == "./") place->prefix.clear();
  return std::make_shared<BucketBackend>(std::move(place));
}

}  // namespace
}  // namespace gcs

Kind gcs_kind() {
  return {Shape()
              .strings({"bucket", "prefix", "credentials", "access_token",
                        "impersonate_service_account", "encryption_key", "kms_encryption_key",
                        "storage_custom_endpoint", "universe_domain"})
              .attributes(Type::list(Type::string()), {"impersonate_service_account_delegates"})
              .required({"bucket"})
              .secret({"credentials", "access_token", "encryption_key"}),
          gcs::open};
}

}  // namespace loam::backend
