#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "backend/kinds/compression.h"
#include "backend/kinds/consul/client.h"
#include "backend/kinds/consul/lock.h"
#include "backend/kinds/kind.h"
#include "backend/kinds/known_versions.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/strings.h"
#include "net/cloud.h"

namespace loam::backend {
namespace {

constexpr std::size_t consul_value_limit = 512 << 10;
/// A transaction has the same limit, but carries its values in base64.
constexpr std::size_t consul_transaction_limit = 360 << 10;

struct ConsulStore {
  std::shared_ptr<const consul::Client> client;
  std::string path;
  bool compresses = false;
  bool locks = true;

  [[nodiscard]] std::string workspace_prefix() const { return path + "-env:"; }
  [[nodiscard]] std::string key(const std::string& workspace) const {
    return workspace == default_workspace ? path : workspace_prefix() + workspace;
  }
};

/// What the key of a large state holds in its place.
struct ChunkIndex {
  std::string hash;  // The MD5 of the whole state, uncompressed. Empty if the state is in its key.
  std::vector<std::string> keys;

  [[nodiscard]] static ChunkIndex read(std::string_view value) {
    if (value.find("\"current-hash\"") == std::string_view::npos) return {};
    const auto document = JsonDocument::parse(value);
    if (!document) return {};
    ChunkIndex index{std::string(document->root()["current-hash"].text())};
    for (const Json& key : document->root()["chunks"].children())
      index.keys.emplace_back(key.text());
    return index;
  }

  [[nodiscard]] std::string json() const {
    JsonWriter out;
    out.begin_object().key("chunks").begin_array();
    for (const std::string& key : keys) out.string(key);
    return out.end_array().key("current-hash").string(hash).end_object().take();
  }

  [[nodiscard]] std::string folder(std::string_view state_key) const {
    return fmt::format("{}/tfstate.{}/", state_key.substr(0, state_key.find_last_not_of('/') + 1),
                       hash);
  }
};

class ConsulStorage final : public Storage {
 public:
  ConsulStorage(ConsulStore store, const std::string& workspace)
      : store_(std::move(store)),
        client_(*store_.client),
        key_(store_.key(workspace)),
        lock_(client_, key_) {}

  [[nodiscard]] std::string name() const override { return client_.name(key_); }

  [[nodiscard]] std::string read() override {
    constexpr int tries = 5;  // A writer deletes the chunks that a reader without the lock is at.
    for (int count = 0; count < tries; ++count) {
      const auto head = client_.get(key_);
      if (head && head->value.empty()) throw_empty_state(name());
      if (auto bytes = assemble(head ? head->value : "")) {
        known_.note_read(head ? head->value : "");
        return *std::move(bytes);
      }
    }
    throw_store_error("read", name(), "its chunks are incomplete, or do not match their hash");
  }

  void write(std::string_view bytes) override {
    const consul::Entry old = client_.get(key_).value_or(consul::Entry{.index = "0"});
    known_.demand_known(old.value, name());
    std::string value = store_.compresses ? compress_state(bytes, name()) : std::string(bytes);
    ChunkIndex index;
    if (value.size() > consul_transaction_limit) {
      index = write_chunks(value, to_hex(digest(Digest::md5, bytes)));
      value = index.json();
    }
    known_.note_write(value);
    std::vector<consul::Operation> operations;
    if (auto guard = lock_.guard()) operations.push_back(*std::move(guard));
    operations.push_back({.verb = "cas", .key = key_, .value = value, .index = old.index});
    const consul::Client::Outcome outcome = client_.transact(operations);
    if (!outcome.conflict.empty() &&
        !(outcome.repeated && client_.get(key_).value_or(consul::Entry()).value == value)) {
      throw_store_error("write", name(),
                        "the lock is lost, or another run has written it: " + outcome.conflict);
    }
    const ChunkIndex former = ChunkIndex::read(old.value);
    if (!former.hash.empty() && former.hash != index.hash) drop_chunks(former);
  }

  [[nodiscard]] std::optional<LockInfo> try_lock(LockInfo& info) override {
    return store_.locks ? lock_.try_lock(info) : std::nullopt;
  }
  void unlock() override { lock_.unlock(); }
  void force_unlock(const std::string& id) override { lock_.force_unlock(id); }

 private:
  [[nodiscard]] std::optional<std::string> assemble(std::string value) const {
    const ChunkIndex index = ChunkIndex::read(value);
    if (!index.hash.empty()) value.clear();
    for (const std::string& key : index.keys) {
      const auto chunk = client_.get(key);
      if (!chunk) return std::nullopt;
      value += chunk->value;
    }
    if (value.starts_with('\x1f')) value = expand_state(value, name());
    if (!index.hash.empty() && index.hash != to_hex(digest(Digest::md5, value)))
      return std::nullopt;
    return value;
  }

  [[nodiscard]] ChunkIndex write_chunks(std::string_view value, std::string hash) const {
    ChunkIndex index{std::move(hash)};
    for (std::size_t start = 0; start < value.size(); start += consul_value_limit) {
      index.keys.push_back(index.folder(key_) + std::to_string(index.keys.size()));
      client_.put(index.keys.back(), value.substr(start, consul_value_limit));
    }
    return index;
  }

  void drop_chunks(const ChunkIndex& index) const {
    try {
      client_.delete_tree(index.folder(key_));
    } catch (const std::runtime_error&) {
      return;  // The new state is stored, and these only take up room.
    }
  }

  ConsulStore store_;
  const consul::Client& client_;
  std::string key_;
  consul::Lock lock_;
  KnownVersions known_;
};

class ConsulBackend final : public Backend {
 public:
  explicit ConsulBackend(ConsulStore store) : store_(std::move(store)) {}

  [[nodiscard]] std::vector<std::string> workspaces() const override {
    const std::string prefix = store_.workspace_prefix();
    std::vector<std::string> names;
    for (const std::string& key : store_.client->keys(prefix)) {
      if (key.size() > prefix.size() && !key.ends_with('/'))
        names.push_back(key.substr(prefix.size()));
    }
    return workspace_list(std::move(names));
  }

  void delete_workspace(const std::string& name) override {
    const std::string key = store_.key(name);
    const consul::Client::Outcome outcome = store_.client->transact(
        {{.verb = "delete-tree", .key = key + "/tfstate."}, {.verb = "delete", .key = key}});
    if (!outcome.conflict.empty()) {
      throw_store_error("delete", store_.client->name(key), outcome.conflict);
    }
  }

  [[nodiscard]] std::unique_ptr<Storage> storage(const std::string& workspace) const override {
    return std::make_unique<ConsulStorage>(store_, workspace);
  }

 private:
  ConsulStore store_;
};

std::string consul_file(const std::string& path, const Context& context) {
  return path.empty() ? ""
                      : read_file(net::user_path(path, context.environment, context.directory));
}

bool is_consul_switch(const Context& context, std::string_view variable, bool on) {
  const std::string word = ascii_lower(context.environment.get(variable));
  return word == (on ? "true" : "false") || word == (on ? "t" : "f") || word == (on ? "1" : "0");
}

std::optional<net::Url> consul_address(const SettingsReader& settings, const Context& context) {
  const std::string address = settings.text("address", {"CONSUL_HTTP_ADDR"}, "127.0.0.1:8500");
  const bool secure = is_consul_switch(context, "CONSUL_HTTP_SSL", true) ||
                      context.environment.get("CONSUL_HTTP_ADDR").starts_with("https://");
  const std::string scheme = settings.text("scheme", {}, secure ? "https" : "http");
  // As in Consul's own client, "http://" in the address does not take away TLS.
  const std::string bare = address.starts_with("http://") ? address.substr(7) : address;
  auto url = net::Url::parse(bare.find("://") == std::string::npos ? scheme + "://" + bare : bare);
  if (url && (url->scheme == "http" || url->scheme == "https")) return url;
  settings.refuse("address", "Loam reaches Consul at HOST:PORT, with the scheme http or https.");
  return std::nullopt;
}

net::Fields consul_headers(const SettingsReader& settings, const Context& context) {
  net::Fields headers;
  std::string token = settings.text("access_token");
  if (token.empty())
    token = trim(consul_file(context.environment.get("CONSUL_HTTP_TOKEN_FILE"), context));
  if (token.empty()) token = context.environment.get("CONSUL_HTTP_TOKEN");
  if (!token.empty()) headers.emplace_back("X-Consul-Token", token);
  if (const std::string login = settings.text("http_auth", {"CONSUL_HTTP_AUTH"}); !login.empty()) {
    const std::size_t colon = std::min(login.find(':'), login.size());
    headers.emplace_back("Authorization",
                         net::basic_authorization(login.substr(0, colon),
                                                  login.substr(std::min(colon + 1, login.size()))));
  }
  return headers;
}

net::HttpOptions consul_options(const SettingsReader& settings, const Context& context) {
  net::HttpOptions options = context.http_options();
  options.tls = {consul_file(settings.text("ca_file", {"CONSUL_CACERT"}), context),
                 consul_file(settings.text("cert_file", {"CONSUL_CLIENT_CERT"}), context),
                 consul_file(settings.text("key_file", {"CONSUL_CLIENT_KEY"}), context),
                 context.environment.get("CONSUL_TLS_SERVER_NAME"),
                 is_consul_switch(context, "CONSUL_HTTP_SSL_VERIFY", false)};
  if (options.tls.client_certificate.empty() != options.tls.client_key.empty()) {
    settings.refuse("cert_file", "It and key_file go together.");
  }
  if (const std::string folder = context.environment.get("CONSUL_CAPATH"); !folder.empty()) {
    options.environment.variables["SSL_CERT_DIR"] = folder;
  }
  return options;
}

std::shared_ptr<Backend> open_consul(const SettingsReader& settings, const Context& context) {
  std::string path = settings.text("path");
  path.erase(0, path.find_first_not_of('/'));
  if (path.empty()) settings.refuse("path", "It must name a key.");
  const auto address = consul_address(settings, context);
  if (!address) return nullptr;
  net::Fields scope{{"dc", settings.text("datacenter")},
                    {"ns", context.environment.get("CONSUL_NAMESPACE")},
                    {"partition", context.environment.get("CONSUL_PARTITION")}};
  std::erase_if(scope, [](const auto& parameter) { return parameter.second.empty(); });
  return std::make_shared<ConsulBackend>(
      ConsulStore{std::make_shared<consul::Client>(*address, std::move(scope),
                                                   consul_headers(settings, context),
                                                   consul_options(settings, context)),
                  std::move(path), settings.flag("gzip"), settings.flag("lock", {}, true)});
}

}  // namespace

Kind consul_kind() {
  return {Shape()
              .strings({"path", "access_token", "address", "scheme", "datacenter", "http_auth",
                        "ca_file", "cert_file", "key_file"})
              .booleans({"gzip", "lock"})
              .required({"path"})
              .secret({"access_token", "http_auth"}),
          open_consul};
}

}  // namespace loam::backend
