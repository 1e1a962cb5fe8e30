#include "net/azure/container.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "base/hash.h"
#include "base/strings.h"
#include "net/azure/refusal.h"
#include "net/resend.h"
#include "net/xml.h"

namespace loam::net::azure {
namespace {

constexpr std::string_view metadata_prefix = "x-ms-meta-";
constexpr std::string_view no_such_blob = "BlobNotFound";

Fields metadata_headers(const Fields& metadata) {
  Fields headers;
  for (const auto& [name, value] : metadata) {
    headers.emplace_back(std::string(metadata_prefix) + name, value);
  }
  return headers;
}

Request upload_request(std::string_view json, Fields headers) {
  headers.emplace_back("x-ms-blob-type", "BlockBlob");
  headers.emplace_back("Content-Type", "application/json");
  headers.emplace_back("Content-MD5", to_base64(digest(Digest::md5, json)));
  return {.method = "PUT", .headers = std::move(headers), .body = std::string(json)};
}

}  // namespace

Container::Container(Options options, std::string name)
    : options_(std::move(options)),
      name_(std::move(name)),
      http_(options_.http),
      access_([this] { return find_access(options_, http_); }) {}

std::string Container::path(std::string_view blob) const {
  return fmt::format("{}/{}/{}", options_.account, name_, blob);
}

Response Container::send(const Blob& blob, Request request) const {
  const Access place = access_.get();
  std::string query = std::move(request.url);
  if (!place.sas_query.empty()) query += (query.empty() ? "" : "&") + place.sas_query;
  request.url =
      fmt::format("{}/{}{}{}{}{}", place.url, percent_encode(name_), blob.name.empty() ? "" : "/",
                  percent_encode(blob.name, "/"), query.empty() ? "" : "?", query);
  request.follow_redirects = false;
  if (!blob.lease.empty()) request.headers.emplace_back("x-ms-lease-id", blob.lease);
  // Azure Stack Hub knows no later version than the first.
  request.headers.emplace_back("x-ms-version",
                               options_.metadata_host.empty() ? "2023-11-03" : "2019-07-07");
  request.headers.emplace_back("x-ms-date",
                               format_instant(present_instant(), "%a, %d %b %Y %H:%M:%S GMT"));
  request.authorize = [this](const Request& attempt) -> Fields {
    const Access access = access_.get();
    if (!access.token.empty()) return {{"Authorization", "Bearer " + access.token}};
    if (access.key.empty()) return {};
    return {{"Authorization", shared_key_authorization(attempt, options_.account, access.key)}};
  };

  // A token may have been revoked, and a key that we looked up may have been rotated.
  const bool is_given = !options_.access_key.empty() || !options_.sas_token.empty();
  return send_renewing(
      is_given ? nullptr : &access_, [&] { return http_.send(request); },
      [&](const Response& reply) { return reply.status == (place.token.empty() ? 403 : 401); });
}

bool Container::check(const Response& reply, std::string_view verb, const Blob& blob,
                      std::string_view tolerated) const {
  if (reply.ok()) return true;
  if (!tolerated.empty() && refusal({}, reply).code() == tolerated) return false;
  throw refusal(fmt::format("{} {}", verb, path(blob.name)), reply);
}

std::optional<std::string> Container::get(const Blob& blob) const {
  Response reply = send(blob, {});
  if (!check(reply, "read", blob, no_such_blob)) return std::nullopt;
  const std::string checksum = reply.header("Content-MD5");
  if (!checksum.empty() && checksum != to_base64(digest(Digest::md5, reply.body))) {
    throw CloudError(fmt::format("cannot read {}: it fails its checksum", path(blob.name)));
  }
  return std::move(reply.body);
}

std::optional<BlobProperties> Container::properties(const Blob& blob) const {
  const Response reply = send(blob, {.method = "HEAD"});
  if (!check(reply, "read", blob, no_such_blob)) return std::nullopt;
  BlobProperties found{.is_leased = reply.header("x-ms-lease-status") == "locked"};
  for (const auto& [name, value] : reply.headers) {
    if (ascii_lower(name).starts_with(metadata_prefix)) {
      found.metadata.emplace_back(name.substr(metadata_prefix.size()), value);
    }
  }
  return found;
}

void Container::put(const Blob& blob, std::string_view json, const Fields& metadata) const {
  check(send(blob, upload_request(json, metadata_headers(metadata))), "write", blob);
}

void Container::touch(const Blob& blob) const {
  const Response reply = send(blob, upload_request({}, {{"If-None-Match", "*"}}));
  // 412 is for one that somebody has made and leased meanwhile.
  if (reply.status != 412) check(reply, "create", blob, "BlobAlreadyExists");
}

void Container::set_metadata(const Blob& blob, const Fields& metadata) const {
  check(
      send(blob, {.method = "PUT", .url = "comp=metadata", .headers = metadata_headers(metadata)}),
      "set the metadata of", blob);
}

void Container::snapshot(const Blob& blob) const {
  check(send(blob, {.method = "PUT", .url = "comp=snapshot"}), "take a snapshot of", blob);
}

void Container::remove(const Blob& blob) const {
  check(send(blob, {.method = "DELETE", .headers = {{"x-ms-delete-snapshots", "include"}}}),
        "delete", blob, no_such_blob);
}

bool Container::acquire_lease(const Blob& blob) const {
  // Asking again for a lease that we hold succeeds, so a lost reply does no harm.
  const Response reply =
      send({blob.name, {}}, {.method = "PUT",
                             .url = "comp=lease",
                             .headers = {{"x-ms-lease-action", "acquire"},
                                         {"x-ms-lease-duration", "-1"},
                                         {"x-ms-proposed-lease-id", blob.lease}}});
  if (reply.status == 409 && refusal({}, reply).code().starts_with("Lease")) return false;
  return check(reply, "lease", blob);
}

void Container::release_lease(const Blob& blob) const {
  const Response reply = send(
      blob, {.method = "PUT", .url = "comp=lease", .headers = {{"x-ms-lease-action", "release"}}});
  if (reply.status == 409 && reply.attempts > 1) return;  // An earlier attempt did it.
  check(reply, "release the lease on", blob);
}

std::vector<std::string> Container::list(std::string_view prefix) const {
  std::vector<std::string> names;
  std::set<std::string> markers;
  Fields query{{"restype", "container"}, {"comp", "list"}, {"prefix", std::string(prefix)}};
  while (true) {
    const Response reply = send({}, {.url = encode_query(query)});
    check(reply, "list", {});
    const Xml page(reply.body);
    for (std::string& name : page.texts("/*/Blobs/Blob/Name")) names.push_back(std::move(name));
    const std::string marker = page.text("/*/NextMarker");
    if (!page.contains("/EnumerationResults") || !markers.insert(marker).second) {
      throw CloudError(fmt::format("the listing of {} is incomplete", path(prefix)));
    }
    if (marker.empty()) return names;
    query.resize(3);
    query.emplace_back("marker", marker);
  }
}

}  // namespace loam::net::azure
