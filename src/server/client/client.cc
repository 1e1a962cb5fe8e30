#include "server/client/client.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/hash.h"
#include "net/proxy.h"
#include "server/model/refusal.h"

namespace loam::server::client {
namespace {

Refusal::Code code_of(int status) {
  switch (status) {
    case 400: return Refusal::Code::invalid_argument;
    case 401: return Refusal::Code::unauthenticated;
    case 403: return Refusal::Code::permission_denied;
    case 404: return Refusal::Code::not_found;
    case 429:
    case 502:
    case 503:
    case 504: return Refusal::Code::unavailable;
    default: return Refusal::Code::unknown;
  }
}

[[noreturn]] void throw_refusal(const net::Response& reply) {
  const auto body = JsonDocument::parse(reply.body);
  const std::string_view message = body ? body->root()["error"]["message"].text() : "";
  if (!message.empty()) throw Refusal(code_of(reply.status), std::string(message));
  // Something else answered, such as a proxy, whose 404 says nothing about a record.
  const bool passes = code_of(reply.status) == Refusal::Code::unavailable;
  throw Refusal(passes ? Refusal::Code::unavailable : Refusal::Code::unknown,
                fmt::format("{} answered with status {}, and not as a Loam server does.",
                            net::displayed_url(reply.url), reply.status));
}

std::string checked_link(std::string_view link) {
  const std::optional<net::Url> url = net::Url::parse(link);
  if (url && keeps_secrets(*url)) return std::string(link);
  throw Refusal(Refusal::Code::failed_precondition,
                fmt::format("The server's link {} does not use HTTPS. Start the server with the "
                            "address by which its users reach it.",
                            net::displayed_url(link)));
}

}  // namespace

bool keeps_secrets(const net::Url& url) {
  return url.scheme == "https" || (url.scheme == "http" && net::is_loopback(url));
}

Client::Client(const net::Url& server, std::string token, net::HttpOptions options)
    : base_(server.origin() + server.path), token_(std::move(token)), http_(std::move(options)) {
  while (base_.ends_with('/')) base_.pop_back();
}

JsonDocument Client::get(const std::string& path, const net::Fields& query) const {
  return call({.url = path}, query);
}

JsonDocument Client::find(const std::string& name) const {
  try {
    return get(name);
  } catch (const Refusal& refusal) {
    if (refusal.code() != Refusal::Code::not_found) throw;
    return *JsonDocument::parse("null");
  }
}

JsonDocument Client::list(const std::string& path, std::string_view key,
                          const Paging& paging) const {
  JsonWriter items;
  items.begin_array();
  std::size_t left = paging.limit == 0 ? std::string::npos : paging.limit;
  const std::size_t size = paging.page_size == 0 ? paging.limit : std::min(paging.page_size, left);
  std::string token;
  do {
    const JsonDocument page = get(path, {{"filter", paging.filter},
                                         {"orderBy", paging.order_by},
                                         {"pageSize", size == 0 ? "" : std::to_string(size)},
                                         {"pageToken", token}});
    const auto found = page.root()[key].children();
    for (const Json& item : found.first(std::min(found.size(), left))) items.copy(item);
    left -= std::min(found.size(), left);
    token = page.root()["nextPageToken"].text();
  } while (!token.empty() && left != 0);
  return *JsonDocument::parse(items.end_array().text());
}

JsonDocument Client::post(const std::string& path, std::string body) const {
  return call({.method = "POST", .url = path, .body = std::move(body)}, {});
}

JsonDocument Client::start(std::string method, const std::string& path, net::Fields query,
                           std::string body) const {
  query.emplace_back("requestId", random_uuid());
  return call({.method = std::move(method), .url = path, .body = std::move(body)}, query);
}

std::string Client::upload(const std::string& location, std::string archive) const {
  const JsonDocument reply = call({.method = "POST",
                                   .url = location + "/uploads",
                                   .headers = {{"Content-Type", "application/gzip"}},
                                   .body = std::move(archive)},
                                  {});
  return std::string(reply.root()["name"].text());
}

std::string Client::read_link(std::string_view link) const {
  return exchange({.url = checked_link(link)});
}

void Client::write_link(std::string_view link, std::string bytes) const {
  static_cast<void>(exchange({.method = "PUT",
                              .url = checked_link(link),
                              .headers = {{"Content-Type", "application/json"}},
                              .body = std::move(bytes)}));
}

std::string Client::page_of(std::string_view name) const {
  return fmt::format("{}/#/{}", base_, net::percent_encode(name, "/"));
}

JsonDocument Client::call(net::Request request, const net::Fields& query) const {
  net::Fields given = query;
  std::erase_if(given, [](const auto& field) { return field.second.empty(); });
  request.url = fmt::format("{}/v1/{}{}{}", base_, net::percent_encode(request.url, "/:"),
                            given.empty() ? "" : "?", net::encode_query(given));
  if (request.headers.empty() && !request.body.empty()) {
    request.headers.emplace_back("Content-Type", "application/json");
  }
  request.headers.emplace_back("Authorization", "Bearer " + token_);
  const auto reply = JsonDocument::parse(exchange(std::move(request)));
  if (reply) return *reply;
  throw Refusal(Refusal::Code::unknown,
                fmt::format("{} did not answer with JSON, as a Loam server does.", base_));
}

std::string Client::exchange(net::Request request) const {
  request.follow_redirects = false;
  net::Response reply = http_.send(request);
  if (!reply.ok()) throw_refusal(reply);
  return std::move(reply.body);
}

}  // namespace loam::server::client
