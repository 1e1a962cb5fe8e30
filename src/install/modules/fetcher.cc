#include "install/modules/fetcher.h"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "address/provider.h"
#include "base/links.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "config/module_source.h"
#include "install/modules/error.h"
#include "install/modules/packed.h"
#include "install/modules/registry.h"
#include "install/modules/tree.h"

namespace loam::install::modules {
namespace {

constexpr int most_source_redirects = 10;

/// A part of `pattern` may have wildcards, as in `*` for the one folder of an archive.
std::string find_subfolder(const Package& package, const std::string& pattern) {
  const auto is_usable = [&](const std::string& path) {
    return (!package.is_stored || resolve_beneath(package.folder, path)) &&
           file_kind(resolve_path(package.folder, path)) == FileKind::directory;
  };
  if (is_usable(clean_path(pattern))) return clean_path(pattern);
  constexpr std::size_t most_matches = 10'000;  // Links that lead in circles would make more.
  std::vector<std::string> matches{"."};
  for (const std::string_view part : split(pattern, '/')) {
    std::vector<std::string> deeper;
    for (const std::string& match : matches) {
      for (const DirectoryEntry& entry : list_directory(resolve_path(package.folder, match))) {
        if (!os::matches_pattern(std::string(part), entry.name)) continue;
        std::string path = resolve_path(match, entry.name);
        if (deeper.size() < most_matches && is_usable(path)) deeper.push_back(std::move(path));
      }
    }
    matches = std::move(deeper);
  }
  if (matches.size() == 1) return matches.front();
  throw FetchError(FetchError::Kind::subfolder,
                   fmt::format("its package holds {} folder {}",
                               matches.empty() ? "no" : "more than one", quote(pattern)));
}

}  // namespace

void Fetched::place(const std::string& destination) const {
  const Staging staging(parent_path(destination), destination, nullptr);
  const std::string made = staging.path("package");
  if (package.is_stored) {
    copy_tree(package.folder, made);
  } else if (!os::make_symbolic_link(package.folder, made)) {
    throw_io_error("link", destination);
  }
  staging.put("package", destination);
}

Fetcher::Fetcher(const Hosts& hosts, Layout layout, std::string cache_directory, bool refresh)
    : store_(std::move(cache_directory), layout.data_directory,
             hosts.client().options().cancellation),
      getting_{hosts, store_, std::move(layout)},
      refresh_(refresh) {}

Fetched Fetcher::fetch(const std::string& source, const std::string& constraints) const {
  const bool is_registry = config::module_source_kind(source) == config::SourceKind::registry;
  const config::SourceParts parts =
      config::split_subfolder(config::normal_module_source(source, address::default_registry));
  Fetched fetched = is_registry ? from_registry(parts.package, constraints) : follow(source, 0);
  if (is_registry) fetched.subfolder = resolve_path(fetched.subfolder, parts.subfolder);
  fetched.subfolder = find_subfolder(fetched.package, fetched.subfolder);
  return fetched;
}

Fetched Fetcher::from_registry(const std::string& module, const std::string& constraints) const {
  const auto release = [&](const Version& version) {
    return releases_.get(module + " " + version.text(),
                         [&] { return registry_version(module, version); });
  };
  // A version that is named exactly needs no list, if the store has it.
  const std::string_view named = trim(constraints);
  const auto exact = parse_module_version(trim(named.substr(named.starts_with('=') ? 1 : 0)));
  if (exact && !refresh_ && Origin(store_, module).has(exact->text())) {
    return release(*exact);
  }
  return release(choose_version(
      versions_.get(module, [&] { return list_versions(getting_.hosts, module); }), constraints));
}

Fetched Fetcher::registry_version(const std::string& module, const Version& version) const {
  const Origin origin(store_, module);
  if (const auto known = refresh_ ? std::nullopt : origin.find(version.text())) {
    return {{known->package}, known->detail, version.text()};
  }
  Fetched fetched = follow(locate_version(getting_.hosts, module, version), 0);
  fetched.version = version.text();
  if (fetched.package.is_stored && !fetched.package.is_moving) {
    origin.note(fetched.version, {fetched.package.folder, fetched.subfolder});
  }
  return fetched;
}

Fetched Fetcher::follow(const std::string& source, int redirects) const {
  const config::SourceKind kind = config::module_source_kind(source);
  if (kind != config::SourceKind::remote && kind != config::SourceKind::absolute) {
    throw std::runtime_error(fmt::format("{} is not the address of a repository or archive",
                                         quote(config::shown_module_source(source))));
  }
  const config::SourceParts parts =
      config::split_subfolder(config::normal_module_source(source, ""));
  // With the count in the key, a circle of redirects cannot wait for itself.
  return {packages_.get(fmt::format("{} {}", redirects, parts.package),
                        [&] { return get(parts.package, redirects); }),
          parts.subfolder};
}

Package Fetcher::get(const std::string& package, int redirects) const {
  const Location location = Location::parse(package);
  const bool is_archive = location.getter != Location::Getter::git &&
                          location.getter != Location::Getter::mercurial && names_archive(location);
  if (!is_archive && !Location(location).take("checksum").empty()) {
    throw std::runtime_error("only an archive can have a checksum");
  }
  switch (location.getter) {
    case Location::Getter::file: return get_file(getting_, location);
    case Location::Getter::git: return get_git(getting_, location);
    case Location::Getter::mercurial: return get_mercurial(getting_, location);
    case Location::Getter::s3: return get_s3(getting_, location);
    case Location::Getter::gcs: return get_gcs(getting_, location);
    case Location::Getter::oci: return get_oci(getting_, location);
    case Location::Getter::http: break;
  }
  return is_archive ? get_http_archive(getting_, location) : get_redirected(location, redirects);
}

Package Fetcher::get_redirected(const Location& location, int redirects) const {
  if (redirects == most_source_redirects) {
    throw std::runtime_error("servers keep pointing to other sources");
  }
  const Fetched target = follow(ask_for_source(getting_, location), redirects + 1);
  Package package = target.package;
  package.is_moving = true;
  if (target.subfolder.empty()) return package;
  // As in OpenTofu, the subfolder that a server names is the whole package.
  package.folder = resolve_path(package.folder, find_subfolder(package, target.subfolder));
  return package;
}

}  // namespace loam::install::modules
