#include "server/api/route.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <iterator>
#include <optional>
#include <utility>

#include "base/strings.h"
#include "server/api/context.h"
#include "server/api/replies.h"
#include "server/api/routes/groups.h"

namespace loam::server::api {
namespace {

/// A path's segments, with a verb such as ":lock" as one of its own.
using Segments = std::vector<std::string>;

Segments segments_of(std::string_view path) {
  Segments segments;
  for (const std::string_view part : split(path, '/'))
    segments.push_back(net::percent_decode(part));
  if (const std::size_t colon = segments.back().find(':'); colon != std::string::npos) {
    std::string verb = segments.back().substr(colon);
    segments.back().resize(colon);
    segments.push_back(std::move(verb));
  }
  return segments;
}

/// Only such text becomes part of a name, and so of a query, a message or the log.
bool is_plain_segment(std::string_view segment) {
  return !segment.empty() && segment.size() <= 128 &&
         std::all_of(segment.begin(), segment.end(), [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
         });
}

std::optional<std::string> name_by_pattern(const Segments& pattern, const Segments& given) {
  if (pattern.size() != given.size()) return std::nullopt;
  std::size_t named = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const bool is_variable = pattern[i].starts_with('{');
    if (is_variable ? !is_plain_segment(given[i]) : pattern[i] != given[i]) return std::nullopt;
    if (is_variable) named = i + 1;
  }
  if (named == 0) return std::string();
  const std::size_t skipped = given[1] == "v1" ? 2 : 1;
  return join(std::span(given).subspan(skipped, named - skipped), "/");
}

std::vector<Match> routes_at(std::string_view path) {
  static const std::vector<Segments> patterns = [] {
    std::vector<Segments> all;
    for (const Route& route : routes()) all.push_back(segments_of(route.path));
    return all;
  }();
  const Segments given = segments_of(path);
  std::vector<Match> found;
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    if (auto name = name_by_pattern(patterns[i], given)) {
      found.push_back({&routes()[i], std::move(*name)});
    }
  }
  return found;
}

/// Infrastructure Manager's collections and verbs that Loam does not have.
void refuse_unsupported_path(const Segments& segments) {
  constexpr std::string_view roles = "A token's role says what it may do; see /v1/tokens.";
  constexpr std::array<Shape::Unsupported, 6> unsupported{{
      {":getIamPolicy", roles},
      {":setIamPolicy", roles},
      {":testIamPermissions", roles},
      {"deploymentGroups", "Link deployments by externalValues, or deploy a Terragrunt tree."},
      {"warmPools", "Run `loam worker -pool NAME`, and set a deployment's workerPool."},
      {"autoMigrationConfig", "There is one engine, and so nothing to migrate to."},
  }};
  constexpr std::size_t collection = 6;  // After "/v1/projects/P/locations/L".
  for (const auto& [name, instead] : unsupported) {
    if (segments.size() > collection && (segments[collection] == name || segments.back() == name)) {
      throw Refusal(Refusal::Code::unimplemented,
                    fmt::format("Loam does not support {}. {}", quote(name), instead));
    }
  }
}

http::Response answer_unknown_route(const Context& context) {
  refuse_unsupported_path(segments_of(context.request.path));
  std::vector<std::string> methods;
  for (const Match& match : routes_at(context.request.path)) {
    methods.emplace_back(match.route->method);
  }
  if (methods.empty()) {
    throw Refusal(Refusal::Code::not_found, "There is no such route. /openapi.json lists them.");
  }
  const std::string allowed = join(methods, ", ");
  http::Response reply = error_reply(
      Refusal(Refusal::Code::unimplemented, fmt::format("This path takes only {}.", allowed)), 405);
  reply.headers.emplace_back("Allow", allowed);
  return reply;
}

}  // namespace

const Routes& routes() {
  static const Routes table = [] {
    Routes all;
    for (const auto group : {deployment_routes, preview_routes, run_routes, state_routes,
                             backend_routes, operation_routes, access_routes, site_routes}) {
      Routes more = group();
      std::move(more.begin(), more.end(), std::back_inserter(all));
    }
    return all;
  }();
  return table;
}

Match find_route(std::string_view method, std::string_view path) {
  for (Match& match : routes_at(path)) {
    if (match.route->method == (method == "HEAD" ? "GET" : method)) return std::move(match);
  }
  static const Route unknown{.id = "unknown", .role = Role::viewer, .handle = answer_unknown_route};
  return {&unknown, {}};
}

}  // namespace loam::server::api
