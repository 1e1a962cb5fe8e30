#include "net/google/storage.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "base/hash.h"
#include "base/json.h"
#include "base/strings.h"
#include "net/google/api.h"
#include "net/resend.h"

namespace loam::net::google {
namespace {

void add_customer_key(Request& request, const ObjectKey& key) {
  if (key.customer_key.empty()) return;
  request.headers.emplace_back("X-Goog-Encryption-Algorithm", "AES256");
  request.headers.emplace_back("X-Goog-Encryption-Key", to_base64(key.customer_key));
  request.headers.emplace_back("X-Goog-Encryption-Key-Sha256",
                               to_base64(digest(Digest::sha256, key.customer_key)));
}

/// Composite objects have no MD5, and that of a compressed one is of other bytes.
bool matches_checksum(const Response& response) {
  if (response.header("X-Goog-Stored-Content-Encoding") == "gzip") return true;
  for (const auto& [name, value] : response.headers) {
    if (ascii_lower(name) != "x-goog-hash") continue;
    for (const std::string_view part : split(value, ',')) {
      const std::string_view hash = trim(part);
      if (hash.starts_with("md5=") && hash.size() > 4) {
        return hash.substr(4) == to_base64(digest(Digest::md5, response.body));
      }
    }
  }
  return true;
}

void add_if_set(Fields& query, const char* name, std::string_view value) {
  if (!value.empty()) query.emplace_back(name, value);
}

}  // namespace

Bucket::Bucket(const HttpClient& http, BucketSettings settings)
    : http_(http), name_(std::move(settings.name)), api_(std::move(settings.endpoint)) {
  const std::string emulator = http.options().environment.get("STORAGE_EMULATOR_HOST");
  if (api_.empty())
    api_ = emulator.empty() ? "storage." + settings.credentials.universe_domain : emulator;
  if (emulator.empty()) credentials_.emplace(http, std::move(settings.credentials));
  if (api_.find("://") == std::string::npos)
    api_.insert(0, emulator.empty() ? "https://" : "http://");
  const std::optional<Url> parsed = Url::parse(api_);
  if (!parsed) throw CloudError("the endpoint of Cloud Storage is not a URL");
  api_ = parsed->origin() + (parsed->path == "/" ? "/storage/v1/" : parsed->path);
  // As with Google's own clients, the last segment of a path is replaced, as in ".../storage/v1/b".
  if (api_.ends_with("/v1")) api_ += '/';
  api_.erase(api_.rfind('/') + 1);
  upload_ = parsed->origin() + "/upload/storage/v1/";
}

std::string Bucket::url(std::string_view name) const {
  return fmt::format("gs://{}/{}", name_, name);
}

std::string Bucket::place(std::string_view name) const {
  const std::string server = Url::parse(api_).value_or(Url()).authority();
  return server.ends_with(".googleapis.com") ? url(name)
                                             : fmt::format("{} at {}", url(name), server);
}

Request Bucket::request(std::string method, std::string_view name, const Fields& query) const {
  Request result{
      .url = fmt::format("{}b/{}/o", method == "POST" ? upload_ : api_, percent_encode(name_))};
  result.method = std::move(method);
  if (!name.empty()) result.url += '/' + percent_encode(name);
  if (!query.empty()) result.url += '?' + encode_query(query);
  if (credentials_) result.authorize = [this](const Request&) { return credentials_->headers(); };
  return result;
}

Response Bucket::send(const Request& request) const {
  return send_renewing(
      credentials_ ? &*credentials_ : nullptr, [&] { return http_.send(request); },
      is_unauthorized);
}

std::optional<Object> Bucket::read(std::string_view name, const ObjectKey& key) const {
  Request query = request("GET", name, {{"alt", "media"}});
  add_customer_key(query, key);
  Response response = send(query);
  if (response.status == 404) return {};
  if (response.status != 200) throw_refusal("read " + url(name), response);
  if (!matches_checksum(response)) {
    throw CloudError(
        fmt::format("cannot read {}: what came does not match its checksum", url(name)));
  }
  return Object{.bytes = std::move(response.body),
                .generation = response.header("X-Goog-Generation")};
}

void Bucket::download(std::string_view name, const std::string& path) const {
  const Response response = http_.download(request("GET", name, {{"alt", "media"}}), path);
  if (!response.ok()) throw_refusal("read " + url(name), response);
}

std::vector<std::string> Bucket::list(std::string_view prefix, std::string_view delimiter) const {
  const std::string action = "list " + url(prefix);
  std::vector<std::string> names;
  std::set<std::string> pages;
  for (std::string page; pages.insert(page).second;) {
    Fields query;
    add_if_set(query, "prefix", prefix);
    add_if_set(query, "delimiter", delimiter);
    add_if_set(query, "pageToken", page);
    const JsonDocument reply = json_reply(action, send(request("GET", {}, query)));
    for (const Json& item : reply.root()["items"].children()) {
      names.emplace_back(item["name"].text());
    }
    page = reply.root()["nextPageToken"].text();
    if (page.empty()) return names;
  }
  throw CloudError(fmt::format("cannot {}: its pages go round in a circle", action));
}

std::optional<std::string> Bucket::write(std::string_view name, std::string_view bytes,
                                         const ObjectKey& key,
                                         std::string_view if_generation) const {
  Fields query{{"uploadType", "multipart"}, {"name", std::string(name)}};
  add_if_set(query, "ifGenerationMatch", if_generation);
  add_if_set(query, "kmsKeyName", key.kms_key_name);
  Request upload = request("POST", {}, query);
  add_customer_key(upload, key);

  // With the checksum, the service refuses an upload that was damaged on its way.
  JsonWriter metadata;
  metadata.begin_object().key("name").string(name);
  metadata.key("md5Hash").string(to_base64(digest(Digest::md5, bytes))).end_object();
  const std::string boundary = to_hex(random_bytes(24));
  upload.headers.emplace_back("Content-Type", "multipart/related; boundary=" + boundary);
  upload.body = fmt::format(
      "--{0}\r\nContent-Type: application/json\r\n\r\n{1}\r\n"
      "--{0}\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n{2}\r\n--{0}--\r\n",
      boundary, metadata.text(), bytes);

  const Response response = send(upload);
  if (response.status == 412 && !if_generation.empty()) return {};
  return std::string(json_reply("write " + url(name), response).root()["generation"].text());
}

bool Bucket::remove(std::string_view name, std::string_view if_generation) const {
  Fields query;
  add_if_set(query, "ifGenerationMatch", if_generation);
  const Response response = send(request("DELETE", name, query));
  if (response.status == 412 && !if_generation.empty()) return false;
  if (!response.ok() && response.status != 404) throw_refusal("delete " + url(name), response);
  return true;
}

}  // namespace loam::net::google
