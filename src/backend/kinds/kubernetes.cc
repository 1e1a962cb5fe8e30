#include <fmt/core.h>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>

#include "backend/kinds/compression.h"
#include "backend/kinds/kind.h"
#include "backend/kinds/kubernetes/client.h"
#include "backend/kinds/replies.h"
#include "base/hash.h"

namespace loam::backend {
namespace {

constexpr const char* lease_annotation = "app.terraform.io/lock-info";
/// An object is changed by reading it and putting it back, which fails if it changed in between.
constexpr int most_update_conflicts = 5;
constexpr std::size_t nearly_full_secret = 1'000'000;  // One holds 1 MiB.

struct KubernetesStore {
  std::shared_ptr<const kubernetes::Client> client;
  std::string space;  // The namespace.
  std::string suffix;
  net::Fields labels;

  [[nodiscard]] std::string space_path(std::string_view api) const {
    return fmt::format("{}/namespaces/{}", api, net::percent_encode(space));
  }
  [[nodiscard]] std::string secrets() const { return space_path("/api/v1") + "/secrets"; }
  [[nodiscard]] std::string leases() const {
    return space_path("/apis/coordination.k8s.io/v1") + "/leases";
  }
  [[nodiscard]] std::string secret_name(const std::string& workspace) const {
    return fmt::format("tfstate-{}-{}", workspace, suffix);
  }
  [[nodiscard]] std::string place(std::string_view object) const {
    return net::displayed_url(client->server() + '/' + space) + '/' + std::string(object);
  }
};

/// A Secret or a Lease as it is to be. All else of the stored object is kept.
struct KubernetesObject {
  std::string collection;
  std::string name;
  /// Under each path, the members to set; an empty value removes one.
  std::map<std::string, net::Fields, std::less<>> changes;

  [[nodiscard]] std::string path() const { return collection + '/' + net::percent_encode(name); }

  void write(JsonWriter& out, const Json& stored, const std::string& at) const {
    std::map<std::string, std::string, std::less<>> members;  // As JSON.
    for (const Json& each : stored.children())
      members.emplace(each.key(), JsonWriter().copy(each).take());
    for (const auto& [where, fields] : changes) {
      if (where == at) {
        for (const auto& [key, value] : fields) {
          members[key] = JsonWriter().string(value).take();
          if (value.empty()) members.erase(key);
        }
      } else if (where.starts_with(at + '/') &&
                 where.find('/', at.size() + 1) == std::string::npos) {
        const std::string key = where.substr(at.size() + 1);
        JsonWriter inner;
        write(inner, stored[key], where);
        members[key] = inner.take();
      }
    }
    out.begin_object();
    for (const auto& [key, json] : members) out.key(key).raw(json);
    out.end_object();
  }
};

class KubernetesStorage final : public Storage {
 public:
  KubernetesStorage(KubernetesStore store, std::string workspace)
      : store_(std::move(store)),
        client_(*store_.client),
        workspace_(std::move(workspace)),
        name_(store_.place(store_.secret_name(workspace_))) {}

  [[nodiscard]] std::string name() const override { return name_; }

  [[nodiscard]] std::string read() override {
    const auto stored = client_.get(secret().path(), name_);
    if (!stored) {
      // Many accounts may not look at namespaces, so only a definite answer counts.
      if (kubernetes::is_not_found(client_.send("GET", store_.space_path("/api/v1")))) {
        throw_store_error("read", name_, "its namespace does not exist");
      }
      return {};
    }
    // Administrators make empty secrets beforehand, to grant access by name.
    const Json& data = stored->root()["data"]["tfstate"];
    return data.is_null() ? "" : expand(from_base64(data.text()).value_or(""));
  }

  void write(std::string_view bytes) override {
    KubernetesObject object = secret();
    object.changes["/metadata/annotations"] = {{"encoding", "gzip"}};
    object.changes["/data"] = {{"tfstate", to_base64(compress_state(bytes, name_))}};
    update("write", object, [&](const Json& /*stored*/) {
      if (held_.empty()) return true;
      const auto stored = client_.get(lease().path(), name_);
      if (stored && holder_of(stored->root()).id == held_) return true;
      throw_store_error("write", name_, "its lock was taken from this run");
    });
  }

  [[nodiscard]] std::optional<LockInfo> try_lock(LockInfo& info) override {
    LockInfo holder;
    update("lock", lease_for(info.id, info.json()), [&](const Json& stored) {
      holder = holder_of(stored);
      return holder.id.empty();
    });
    if (!holder.id.empty() && holder.id != info.id) return holder;
    held_ = info.id;
    return std::nullopt;
  }

  void unlock() override { release(std::exchange(held_, {}), true); }
  void force_unlock(const std::string& id) override { release(id, false); }

  void remove() const {
    for (const KubernetesObject& object : {secret(), lease()}) {
      const net::Response reply = client_.send("DELETE", object.path());
      if (!reply.ok() && !kubernetes::is_not_found(reply)) {
        kubernetes::throw_status("delete", store_.place(object.name), reply);
      }
    }
  }

 private:
  [[nodiscard]] std::string expand(std::string_view packed) const {
    try {
      return expand_state(packed, name_);
    } catch (const std::runtime_error&) {
      if (packed.size() < nearly_full_secret) throw;
    }
    throw_store_error("read", name_,
                      "it is full and holds only part of a state, as when Terraform has split one "
                      "over several Secrets; Loam does not support that, so move the state to "
                      "another backend with Terraform");
  }

  [[nodiscard]] KubernetesObject labelled(std::string collection, const std::string& name,
                                          const char* version, const char* kind) const {
    net::Fields labels{{"tfstate", "true"},
                       {"tfstateSecretSuffix", store_.suffix},
                       {"tfstateWorkspace", workspace_},
                       {"app.kubernetes.io/managed-by", "terraform"}};
    labels.insert(labels.end(), store_.labels.begin(), store_.labels.end());
    return {std::move(collection),
            name,
            {{"", {{"apiVersion", version}, {"kind", kind}}},
             {"/metadata", {{"name", name}, {"namespace", store_.space}}},
             {"/metadata/labels", std::move(labels)}}};
  }
  [[nodiscard]] KubernetesObject secret() const {
    return labelled(store_.secrets(), store_.secret_name(workspace_), "v1", "Secret");
  }
  [[nodiscard]] KubernetesObject lease() const {
    return labelled(store_.leases(), "lock-" + store_.secret_name(workspace_),
                    "coordination.k8s.io/v1", "Lease");
  }
  [[nodiscard]] KubernetesObject lease_for(const std::string& id, const std::string& info) const {
    KubernetesObject object = lease();
    object.changes["/metadata/annotations"] = {{lease_annotation, info}};
    object.changes["/spec"] = {{"holderIdentity", id}};
    return object;
  }

  static LockInfo holder_of(const Json& lease) {
    LockInfo info = LockInfo::from_json(lease["metadata"]["annotations"][lease_annotation].text());
    info.id = lease["spec"]["holderIdentity"].text();
    return info;
  }

  /// Creates or replaces the object, if `wanted` says so of the stored one, which may be null.
  void update(std::string_view action, const KubernetesObject& object,
              const std::function<bool(const Json& stored)>& wanted) const {
    const Json none;
    for (int count = 1;; ++count) {
      const auto stored = client_.get(object.path(), name_);
      if (!wanted(stored ? stored->root() : none)) return;
      JsonWriter body;
      object.write(body, stored ? stored->root() : none, "");
      const net::Response reply = stored ? client_.send("PUT", object.path(), body.text())
                                         : client_.send("POST", object.collection, body.text());
      if (reply.ok()) return;
      if (reply.status != 409 || count == most_update_conflicts) {
        kubernetes::throw_status(action, name_, reply);
      }
    }
  }

  void release(const std::string& id, bool ours) const {
    bool tried = false;
    update("unlock", lease_for("", ""), [&](const Json& stored) {
      const LockInfo holder = holder_of(stored);
      // Our own lease goes with its workspace.
      if ((tried && holder.id != id) || (ours && stored.is_null())) return false;
      demand_lock_id(holder.id.empty() ? nullptr : &holder, id, name_);
      tried = true;
      return true;
    });
  }

  KubernetesStore store_;
  const kubernetes::Client& client_;
  std::string workspace_;
  std::string name_;
  std::string held_;  // The id of our lock.
};

class KubernetesBackend final : public Backend {
 public:
  explicit KubernetesBackend(KubernetesStore store) : store_(std::move(store)) {}

  [[nodiscard]] std::vector<std::string> workspaces() const override {
    const std::string query =
        net::encode_query({{"labelSelector", "tfstate=true,tfstateSecretSuffix=" + store_.suffix}});
    const net::Response reply = store_.client->send("GET", store_.secrets() + '?' + query);
    const std::string place = store_.place(store_.secret_name("*"));
    if (!reply.ok()) kubernetes::throw_status("list", place, reply);
    const JsonDocument list = reply_json(reply, JsonKind::object, place);
    std::vector<std::string> names;
    for (const Json& secret : list.root()["items"].children()) {
      const std::string_view name = secret["metadata"]["labels"]["tfstateWorkspace"].text();
      if (!name.empty()) names.emplace_back(name);
    }
    return workspace_list(std::move(names));
  }

  void delete_workspace(const std::string& name) override {
    KubernetesStorage(store_, name).remove();
  }

  [[nodiscard]] std::unique_ptr<Storage> storage(const std::string& workspace) const override {
    return std::make_unique<KubernetesStorage>(store_, workspace);
  }

 private:
  KubernetesStore store_;
};

std::shared_ptr<Backend> open_kubernetes(const SettingsReader& settings, const Context& context) {
  return std::make_shared<KubernetesBackend>(KubernetesStore{
      std::make_shared<kubernetes::Client>(kubernetes::read_access(settings, context), context),
      settings.text("namespace", {"KUBE_NAMESPACE"}, "default"),
      settings.required_text("secret_suffix"), settings.text_map("labels")});
}

}  // namespace

Kind kubernetes_kind() {
  const Type list = Type::list(Type::string());
  const Type map = Type::map(Type::string());
  return {Shape()
              .strings({"secret_suffix", "namespace", "host", "username", "password",
                        "client_certificate", "client_key", "cluster_ca_certificate", "config_path",
                        "config_context", "config_context_auth_info", "config_context_cluster",
                        "token"})
              .booleans({"in_cluster_config", "load_config_file", "insecure"})
              .attributes(list, {"config_paths"})
              .attributes(map, {"labels"})
              .block("exec", schema::Nesting::list,
                     Shape()
                         .strings({"api_version", "command"})
                         .attributes(list, {"args"})
                         .attributes(map, {"env"})
                         .secret({"args", "env"}))
              .secret({"password", "client_key", "token"}),
          open_kubernetes};
}

}  // namespace loam::backend
