#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>

#include "backend/kinds/kind.h"
#include "backend/kinds/replies.h"
#include "base/hash.h"
#include "base/strings.h"

namespace loam::backend {
namespace {

struct HttpEndpoint {
  std::string method;
  std::string url;  // Empty if there is none.
};

struct HttpStore {
  HttpEndpoint update;
  HttpEndpoint lock;
  HttpEndpoint unlock;
  net::Fields headers;
  std::shared_ptr<const net::HttpClient> client;
  bool empty_is_no_state = false;
};

/// A query can tell two states apart, and can also hold a token.
std::string http_state_name(const std::string& address) {
  const std::string query = net::Url::parse(address).value().query;
  const std::string name = net::displayed_url(address);
  return query.empty() ? name : name + '#' + to_hex(digest(Digest::sha256, query)).substr(0, 8);
}

/// Replies are never quoted: a server of this kind is anyone's code, and may echo the request.
class HttpStorage final : public Storage {
 public:
  explicit HttpStorage(HttpStore store)
      : store_(std::move(store)), name_(http_state_name(store_.update.url)) {}

  [[nodiscard]] std::string name() const override { return name_; }

  [[nodiscard]] std::string read() override {
    net::Response reply = send({"GET", store_.update.url}, {});
    if (reply.status == 404) demand_seen_with_headers(reply);
    if (reply.status == 404 || reply.status == 204) return {};
    if (reply.status != 200) throw_refusal("read", name_, reply);
    if (reply.body.empty() && !store_.empty_is_no_state) {
      throw_store_error("read", name_,
                        "the reply has no bytes, so the state may have been cut short; if this "
                        "server answers so for a new state, set LOAM_HTTP_EMPTY_IS_NO_STATE=1");
    }
    const std::string checksum = from_base64(reply.header("Content-MD5")).value_or("");
    if (checksum.size() == 16 && checksum != digest(Digest::md5, reply.body)) {
      throw_store_error("read", name_, "the reply does not match its Content-MD5 header");
    }
    return std::move(reply.body);
  }

  void write(std::string_view bytes) override {
    net::Url url = net::Url::parse(store_.update.url).value();
    if (!held_.id.empty()) {
      url.query += (url.query.empty() ? "" : "&") + net::encode_query({{"ID", held_.id}});
    }
    const net::Response reply = send({store_.update.method, url.text()}, bytes);
    // 202 would not promise that it is stored.
    if (reply.status != 200 && reply.status != 201 && reply.status != 204) {
      throw_refusal("write", name_, reply);
    }
  }

  [[nodiscard]] std::optional<LockInfo> try_lock(LockInfo& info) override {
    if (store_.lock.url.empty()) return std::nullopt;
    const net::Response reply = send(store_.lock, info.json());
    if (reply.status == 409 || reply.status == 423) {
      LockInfo holder = LockInfo::from_json(reply.body);
      if (holder.id != info.id) return holder;
    } else if (!reply.ok()) {
      throw_refusal("lock", name_, reply);
    }
    held_ = info;
    return std::nullopt;
  }

  void unlock() override {
    if (!held_.id.empty() && !store_.unlock.url.empty()) release(std::exchange(held_, {}));
  }

  /// Many servers release a lock whatever id they are sent, so a try for it finds the holder first.
  void force_unlock(const std::string& id) override {
    if (store_.unlock.url.empty()) {
      throw_store_error("unlock", name_, "the backend has no unlock_address");
    }
    LockInfo probe = new_lock_info("force-unlock", name_);
    const std::optional<LockInfo> holder = try_lock(probe);
    if (!held_.id.empty()) {
      unlock();
      demand_lock_id(nullptr, id, name_);
    }
    if (holder && !holder->id.empty()) demand_lock_id(&*holder, id, name_);
    probe.id = id;
    release(probe);
  }

 private:
  [[nodiscard]] net::Response send(const HttpEndpoint& endpoint, std::string_view body) const {
    net::Request request{endpoint.method, endpoint.url, store_.headers, std::string(body)};
    if (!body.empty()) {
      request.headers.emplace_back("Content-Type", "application/json");
      request.headers.emplace_back("Content-MD5", to_base64(digest(Digest::md5, body)));
    }
    return store_.client->send(request);
  }

  /// Credentials do not follow a redirect elsewhere, and servers hide private things behind 404.
  void demand_seen_with_headers(const net::Response& reply) const {
    const std::string origin = net::Url::parse(reply.url).value().origin();
    const net::Url address = net::Url::parse(store_.update.url).value();
    const bool has_credentials = !store_.headers.empty() || !address.user.empty();
    if (!has_credentials || origin == address.origin()) return;
    throw_store_error(
        "read", name_,
        "it redirects to " + origin +
            ", which got no credentials and answered HTTP 404; use the final address");
  }

  void release(const LockInfo& info) const {
    const net::Response reply = send(store_.unlock, info.json());
    const bool gone = was_repeated(reply, 404) ||
                      (was_repeated(reply, 409) && LockInfo::from_json(reply.body).id != info.id);
    if (!reply.ok() && !gone) throw_refusal("unlock", name_, reply);
  }

  HttpStore store_;
  std::string name_;
  LockInfo held_;
};

class HttpBackend final : public Backend {
 public:
  explicit HttpBackend(HttpStore store) : store_(std::move(store)) {}

  [[nodiscard]] Workspaces capacity() const override { return Workspaces::only_one; }
  [[nodiscard]] std::vector<std::string> workspaces() const override { return workspace_list({}); }
  void delete_workspace(const std::string& name) override {
    throw_store_error("delete the workspace", quote(name), "the http backend has no workspaces");
  }
  [[nodiscard]] std::unique_ptr<Storage> storage(const std::string& /*workspace*/) const override {
    return std::make_unique<HttpStorage>(store_);
  }

 private:
  HttpStore store_;
};

bool is_http_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return c > ' ' && c <= '~' &&
           std::string_view("\"(),/:;<=>?@[\\]{}").find(c) == std::string::npos;
  });
}

HttpEndpoint read_http_endpoint(const SettingsReader& settings, std::string_view address_setting,
                                std::string address, std::string_view method_setting,
                                std::string method) {
  const auto url = net::Url::parse(address);
  if (!address.empty() && (!url || (url->scheme != "http" && url->scheme != "https"))) {
    settings.refuse(address_setting, "It must be an HTTP or HTTPS URL.");
  }
  if (!is_http_token(method)) settings.refuse(method_setting, "It must be an HTTP method.");
  return {std::move(method), std::move(address)};
}

net::Fields read_http_headers(const SettingsReader& settings) {
  net::Fields headers = settings.text_map("headers");
  for (const auto& [name, value] : headers) {
    const std::string lower = ascii_lower(name);
    const auto printable = [](char c) { return c >= ' ' && c <= '~'; };
    if (!is_http_token(name) || trim(value).empty() || !std::ranges::all_of(value, printable)) {
      settings.refuse(
          "headers",
          fmt::format("{} needs a plain name and a value of printable ASCII.", quote(name)));
    } else if (lower == "content-type" || lower == "content-md5") {
      settings.refuse("headers", fmt::format("The backend sets {} itself.", quote(name)));
    }
  }
  const std::string user = settings.text("username", {"TF_HTTP_USERNAME"});
  if (user.empty()) return headers;
  if (!net::field(headers, "Authorization").empty()) {
    settings.refuse("headers", "An Authorization header cannot be set together with a username.");
  }
  headers.emplace_back("Authorization", net::basic_authorization(
                                            user, settings.text("password", {"TF_HTTP_PASSWORD"})));
  return headers;
}

net::HttpOptions read_http_options(const SettingsReader& settings, const Context& context) {
  net::HttpOptions options = context.http_options();
  options.tls = {
      .authorities =
          settings.text("client_ca_certificate_pem", {"TF_HTTP_CLIENT_CA_CERTIFICATE_PEM"}),
      .client_certificate =
          settings.text("client_certificate_pem", {"TF_HTTP_CLIENT_CERTIFICATE_PEM"}),
      .client_key = settings.text("client_private_key_pem", {"TF_HTTP_CLIENT_PRIVATE_KEY_PEM"}),
      .skip_verification = settings.flag("skip_cert_verification")};
  if (options.tls.client_certificate.empty() != options.tls.client_key.empty()) {
    settings.refuse("client_certificate_pem", "It and client_private_key_pem go together.");
  }
  const auto bounded = [&](const char* name, const char* variable, int otherwise) {
    return static_cast<int>(
        std::min<std::int64_t>(settings.count(name, {variable}, otherwise), 86'400));
  };
  options.retries = {1 + bounded("retry_max", "TF_HTTP_RETRY_MAX", 2),
                     std::chrono::seconds(bounded("retry_wait_min", "TF_HTTP_RETRY_WAIT_MIN", 1)),
                     std::chrono::seconds(bounded("retry_wait_max", "TF_HTTP_RETRY_WAIT_MAX", 30))};
  return options;
}

std::shared_ptr<Backend> open_http(const SettingsReader& settings, const Context& context) {
  return std::make_shared<HttpBackend>(HttpStore{
      read_http_endpoint(settings, "address",
                         settings.required_text("address", {"TF_HTTP_ADDRESS"}), "update_method",
                         settings.text("update_method", {"TF_HTTP_UPDATE_METHOD"}, "POST")),
      read_http_endpoint(settings, "lock_address",
                         settings.text("lock_address", {"TF_HTTP_LOCK_ADDRESS"}), "lock_method",
                         settings.text("lock_method", {"TF_HTTP_LOCK_METHOD"}, "LOCK")),
      read_http_endpoint(
          settings, "unlock_address", settings.text("unlock_address", {"TF_HTTP_UNLOCK_ADDRESS"}),
          "unlock_method", settings.text("unlock_method", {"TF_HTTP_UNLOCK_METHOD"}, "UNLOCK")),
      read_http_headers(settings),
      std::make_shared<net::HttpClient>(read_http_options(settings, context)),
      context.environment.get("LOAM_HTTP_EMPTY_IS_NO_STATE") == "1"});
}

}  // namespace

Kind http_kind() {
  return {Shape()
              .strings({"address", "update_method", "lock_address", "lock_method", "unlock_address",
                        "unlock_method", "username", "password", "client_ca_certificate_pem",
                        "client_certificate_pem", "client_private_key_pem"})
              .booleans({"skip_cert_verification"})
              .numbers({"retry_max", "retry_wait_min", "retry_wait_max"})
              .attributes(Type::map(Type::string()), {"headers"})
              .secret({"address", "lock_address", "unlock_address", "password", "headers",
                       "client_private_key_pem"}),
          open_http};
}

}  // namespace loam::backend
