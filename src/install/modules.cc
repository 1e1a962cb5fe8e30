#include "install/modules.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "base/file.h"
#include "base/json.h"
#include "base/strings.h"
#include "config/module_source.h"
#include "install/identity.h"
#include "install/package.h"

namespace loam::install {
namespace {

std::string manifest_path(const Layout& layout) { return layout.modules() + "/modules.json"; }

Manifest read_manifest(const Layout& layout, Diagnostics& diagnostics) {
  Manifest manifest;
  const auto text = read_file_if_present(manifest_path(layout));
  if (!text || text->empty()) return manifest;
  const auto json = JsonDocument::parse(*text);
  if (!json) {
    diagnostics.error("damaged-manifest"_code, "Failed to read modules manifest file")
        .because(fmt::format("{} is damaged: {}.", layout.relative(manifest_path(layout)),
                             json.error().message))
        .fix("Run loam init.");
    return manifest;
  }
  for (const Json& record : json->root()["Modules"].children()) {
    manifest[std::string(record["Key"].text())] = {std::string(record["Source"].text()),
                                                   std::string(record["Version"].text()),
                                                   clean_path(record["Dir"].text())};
  }
  return manifest;
}

bool has_same_source(const ModuleRecord& record, const config::Config& child) {
  return std::ranges::any_of(std::array{address::default_registry, terraform_registry},
                             [&](auto host) {
                               return config::normal_module_source(child.source, host) ==
                                      config::normal_module_source(record.source, host);
                             });
}

bool has_allowed_version(const ModuleRecord& record, const config::Config& child) {
  if (child.version.empty()) return true;
  const auto version = Version::parse(record.version);
  const auto constraints =
      VersionConstraints::parse(child.version, VersionConstraints::Dialect::engine);
  return version && constraints && constraints->allows(*version);
}

/// Empty if the path is no symbolic link.
std::string link_target(const std::string& path) {
  std::string target(PATH_MAX, '\0');
  target.resize(static_cast<std::size_t>(
      std::max<ssize_t>(::readlink(path.c_str(), target.data(), target.size()), 0)));
  return target;
}

/// Replaces the links in a path from `root`, so that a module's `../x` starts from where it really
/// is. The result is relative unless a link is absolute. `path` must exist, so its links end.
std::string without_links(const std::string& root, const std::string& path) {
  std::string done = path.starts_with('/') ? "/" : ".";
  for (const std::string_view part : split(path, '/')) {
    const std::string next = resolve_path(done, part);
    const std::string target = link_target(resolve_path(root, next));
    done = target.empty()
               ? next
               : without_links(
                     root, target.starts_with('/') ? target : fmt::format("{}/{}", done, target));
  }
  return done;
}

void refuse_remote_module(const std::string& source, const Range& range, Diagnostics& diagnostics) {
  // An address may hold a password or key, so only its kind is named.
  const bool registry = config::module_source_kind(source) == config::SourceKind::registry;
  diagnostics.error("remote-module-source"_code, "Unsupported module source")
      .at(range)
      .because(fmt::format("This module would have to come from {}, and Loam downloads nothing.",
                           registry ? "a registry" : "a repository or archive"))
      .fix(
          "Copy it into the project and use a source that starts with ./, or fetch it with "
          "\"tofu get\", whose copy Loam will use.");
}

void report_unreadable_module(const std::string& path, const Range& range,
                              Diagnostics& diagnostics) {
  diagnostics.error("module-folder-missing"_code, "Unreadable module directory")
      .at(range)
      .because(fmt::format("There is no folder {}.", path))
      .fix("Correct the source. A relative one starts from the module that makes the call.");
}

void copy_visible_files(const std::string& from, const std::string& to,
                        const std::string& skipped) {
  for (const DirectoryEntry& entry : list_directory(from)) {
    const std::string source = resolve_path(from, entry.name);
    const std::string copy = resolve_path(to, entry.name);
    if (entry.name.starts_with('.') || source == skipped) continue;
    if (entry.is_link) {
      replace_with_link(copy, link_target(source));
    } else if (entry.kind == FileKind::directory) {
      create_directories(copy);
      copy_visible_files(source, copy, skipped);
    } else if (struct stat status{};
               ::stat(source.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      replace_file(copy, read_file(source), status.st_mode & 0777U);
    }
  }
}

}  // namespace

config::Locator installed_modules(const Layout& layout, Diagnostics& diagnostics) {
  return [manifest = read_manifest(layout, diagnostics)](
             const config::Config& child, Diagnostics& problems) -> std::optional<std::string> {
    const auto refuse = [&](std::string summary, const Range& range, std::string cause) {
      problems.error("module-not-installed"_code, std::move(summary))
          .at(range)
          .because(std::move(cause))
          .fix("Run loam init.");
      return std::nullopt;
    };
    const auto found = manifest.find(config::module_key(child.path));
    const Range source = hcl::range_of(*child.call->source);
    if (found == manifest.end()) {
      return refuse("Module not installed", child.call->range,
                    "This call is new since the directory was initialized.");
    }
    if (!has_same_source(found->second, child)) {
      return refuse("Module source has changed", source,
                    "The module was installed from another source than this call has now.");
    }
    if (!has_allowed_version(found->second, child)) {
      return refuse("Module version requirements have changed", source,
                    fmt::format("The installed version, {}, does not fit {}.",
                                found->second.version, quote(child.version)));
    }
    return found->second.directory;
  };
}

ModuleInstaller::ModuleInstaller(Layout layout, bool upgrade,
                                 std::function<void(const std::string&)> report)
    : layout_(std::move(layout)), upgrade_(upgrade), report_(std::move(report)) {
  Diagnostics ignored;  // A damaged manifest is made anew.
  manifest_ = read_manifest(layout_, ignored);
  manifest_[""] = {.directory = "."};
}

std::optional<std::string> ModuleInstaller::locate(const config::Config& child,
                                                   Diagnostics& diagnostics) {
  const std::string key = config::module_key(child.path);
  const auto known = manifest_.find(key);
  const bool is_known = known != manifest_.end() && has_same_source(known->second, child);
  const auto exists = [&](const std::string& path) {
    return file_kind(resolve_path(layout_.directory, path)) == FileKind::directory;
  };
  const config::SourceKind kind = config::module_source_kind(child.source);
  const bool is_local = kind == config::SourceKind::local;
  if (!is_local && kind != config::SourceKind::absolute) {
    if (is_known && !upgrade_ && has_allowed_version(known->second, child) &&
        exists(known->second.directory)) {
      return known->second.directory;
    }
    refuse_remote_module(child.source, child.call->range, diagnostics);
    return std::nullopt;
  }

  ModuleRecord record{.source = config::normal_module_source(child.source, "")};
  const std::string path =
      resolve_path(child.parent->directory, is_local ? record.source : child.source);
  if (!exists(path)) {
    report_unreadable_module(path, hcl::range_of(*child.call->source), diagnostics);
    return std::nullopt;
  }
  if (is_local) {
    record.directory = without_links(layout_.directory, path);
  } else {
    const std::string link = resolve_path(layout_.modules(), key);
    replace_with_link(link, path);
    record.directory = layout_.relative(link);
  }
  if (!is_known || known->second.directory != record.directory) {
    report_(fmt::format("- {} in {}", key, record.directory));
    manifest_[key] = record;
    changed_ = true;
  }
  return record.directory;
}

void ModuleInstaller::save() const {
  if (!changed_) return;
  JsonWriter json;
  json.begin_object().key("Modules").begin_array();
  for (const auto& [key, record] : manifest_) {
    json.begin_object().key("Key").string(key).key("Source").string(record.source);
    if (!record.version.empty()) json.key("Version").string(record.version);
    json.key("Dir").string(record.directory).end_object();
  }
  create_directories(layout_.modules());
  replace_file(manifest_path(layout_), json.end_array().end_object().text());
}

void copy_module(const Layout& layout, const std::string& source, Diagnostics& diagnostics) {
  const auto is_in_the_way = [&](const DirectoryEntry& entry) {
    return resolve_path(layout.directory, entry.name) != layout.data_directory;
  };
  const config::SourceKind kind = config::module_source_kind(source);
  const std::string from = resolve_path(layout.directory, source);
  if (std::ranges::any_of(list_directory(layout.directory), is_in_the_way)) {
    diagnostics.error("copy-into-used-folder"_code, "Can't populate non-empty directory")
        .because("-from-module copies a module into an empty folder, and this one holds files.")
        .fix("Leave out -from-module, or start in an empty folder.");
  } else if (kind == config::SourceKind::registry || kind == config::SourceKind::remote) {
    refuse_remote_module(source, {}, diagnostics);
  } else if (file_kind(from) != FileKind::directory) {
    report_unreadable_module(from, {}, diagnostics);
  } else {
    copy_visible_files(without_links("/", from), layout.directory, layout.directory);
  }
}

}  // namespace loam::install
