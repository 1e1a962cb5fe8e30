#include "upgrade/go/proxy.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/os/files.h"
#include "base/strings.h"
#include "net/netrc.h"

namespace loam::upgrade::go {
namespace {

constexpr std::string_view usual_proxies = "https://proxy.golang.org,direct";
constexpr std::string_view file_scheme = "file://";
constexpr std::uint64_t largest_module = 500U << 20U;  // Go's own limit.

std::string module_cache(const Environment& environment) {
  std::string cache = go_setting(environment, "GOMODCACHE");
  if (cache.empty()) {
    const std::string paths = go_setting(environment, "GOPATH");
    cache = paths.empty() ? environment.get("HOME") + "/go" : std::string(split(paths, ':')[0]);
    cache += "/pkg/mod";
  }
  return cache.starts_with('/') ? cache + "/cache/download" : "";
}

bool matches_prefix(const std::string& patterns, const std::string& path) {
  return std::ranges::any_of(split(patterns, ','), [&](std::string_view pattern) {
    if (pattern.ends_with('/')) pattern.remove_suffix(1);
    const auto globs = split(pattern, '/');
    const auto names = split(path, '/');
    const auto matches = [](std::string_view glob, std::string_view name) {
      return os::matches_pattern(std::string(glob), std::string(name));
    };
    return std::ranges::mismatch(globs, names, matches).in1 == globs.end();
  });
}

std::string versions_folder(const std::string& path) {
  if (!is_module_path(path)) throw ModuleError(fmt::format("{} is no module path", quote(path)));
  return escape_case(path) + "/@v/";
}

std::string shown_source(const std::string& location) {
  return location.starts_with(file_scheme) ? location : net::displayed_url(location);
}

}  // namespace

std::string go_setting(const Environment& environment, const std::string& name) {
  std::string value = environment.get(name);
  std::string file = environment.get("GOENV");
  if (file.empty()) {
    const std::string folder = environment.get("XDG_CONFIG_HOME");
    file = (folder.empty() ? environment.get("HOME") + "/.config" : folder) + "/go/env";
  }
  if (!value.empty() || !file.starts_with('/')) return value;
  const std::string settings = read_file_if_present(file).value_or("");
  for (const std::string_view line : split(settings, '\n')) {
    if (line.starts_with(name + "=")) value = trim(line.substr(name.size() + 1));
  }
  return value;
}

Proxy::Proxy(const Environment& environment, const Cancellation& cancellation)
    : private_patterns_(go_setting(environment, "GONOPROXY")),
      cache_(module_cache(environment)),
      http_({.environment = environment, .cancellation = &cancellation}) {
  if (private_patterns_.empty()) private_patterns_ = go_setting(environment, "GOPRIVATE");
  const std::string setting = go_setting(environment, "GOPROXY");
  for (std::string_view rest = setting.empty() ? usual_proxies : setting; !rest.empty();) {
    const std::size_t end = std::min(rest.find_first_of(",|"), rest.size());
    std::string location(trim(rest.substr(0, end)));
    while (location.ends_with('/')) location.pop_back();
    const bool is_host = location.find_first_of(".:") != std::string::npos &&
                         location.find(":/") == std::string::npos && !location.starts_with('/');
    if (is_host) location.insert(0, "https://");
    if (!location.empty()) sources_.push_back({location, rest.substr(end).starts_with('|')});
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
}

Expected<std::string> Proxy::list(const std::string& path) const {
  return get(path, versions_folder(path) + "list");
}

Expected<std::string> Proxy::file(const ModuleId& id, std::string_view extension) const {
  const std::string name =
      fmt::format("{}{}.{}", versions_folder(id.path), escape_case(id.version), extension);
  if (!cache_.empty() && file_kind(cache_ + "/" + name) == FileKind::regular) {
    return read_file(cache_ + "/" + name);
  }
  return get(id.path, name);
}

Expected<std::string> Proxy::get(const std::string& path, const std::string& name) const {
  if (matches_prefix(private_patterns_, path)) {
    return Failure{
        "GONOPROXY or GOPRIVATE keeps it from every proxy, and Loam does not fetch modules from "
        "version control"};
  }
  std::vector<std::string> causes;
  bool failed = false;
  for (const auto& [location, skipped_on_error] : sources_) {
    if (location == "off" || location == "direct") {
      causes.emplace_back(location == "off"
                              ? "\"off\" in GOPROXY forbids downloads"
                              : "\"direct\" in GOPROXY means version control, which Loam does not "
                                "fetch modules from");
      break;
    }
    try {
      if (std::optional<std::string> bytes = ask(location, name)) return *std::move(bytes);
      causes.push_back(fmt::format("{} does not have {}", shown_source(location), name));
    } catch (const std::runtime_error& error) {
      causes.emplace_back(error.what());
      failed = true;
      if (!skipped_on_error) break;
    }
  }
  if (failed) throw ModuleError(fmt::format("{}: {}", path, join(causes, "; ")));
  return Failure{causes.empty() ? "GOPROXY lists no source" : join(causes, "; ")};
}

std::optional<std::string> Proxy::ask(const std::string& location, const std::string& name) const {
  if (location.starts_with(std::string(file_scheme) + "/")) {
    return read_file_if_present(net::percent_decode(location.substr(file_scheme.size())) + "/" +
                                name);
  }
  std::optional<net::Url> url = net::Url::parse(location + "/" + name);
  if (!url || (url->scheme != "http" && url->scheme != "https")) {
    throw ModuleError("GOPROXY has an entry that is no https://, http:// or file:/// URL");
  }
  net::Fields headers = net::login_headers(*url, http_.options().environment);
  url->user.clear();
  url->password.clear();
  net::Response reply =
      http_.send({.url = url->text(), .headers = std::move(headers), .size_limit = largest_module});
  if (reply.ok()) return std::move(reply.body);
  if (reply.status == 404 || reply.status == 410) return std::nullopt;
  throw ModuleError(fmt::format("{} answered with status {}", url->text(), reply.status));
}

}  // namespace loam::upgrade::go
