#include "install/modules/manifest.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/file.h"
#include "base/json.h"
#include "base/semver.h"
#include "base/strings.h"
#include "config/module_source.h"
#include "install/identity.h"

namespace loam::install::modules {

bool Record::has_source_of(const config::Config& child) const {
  return source == child.source ||
         std::ranges::any_of(std::array{address::default_registry, terraform_registry},
                             [&](auto host) {
                               return config::normal_module_source(child.source, host) ==
                                      config::normal_module_source(source, host);
                             });
}

bool Record::has_version_for(const config::Config& child) const {
  if (child.version.empty()) return true;
  const auto installed = Version::parse(version);
  const auto constraints =
      VersionConstraints::parse(child.version, VersionConstraints::Dialect::engine);
  return installed && constraints && constraints->allows(*installed);
}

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

void write_manifest(const Layout& layout, const Manifest& manifest) {
  JsonWriter json;
  json.begin_object().key("Modules").begin_array();
  for (const auto& [key, record] : manifest) {
    json.begin_object().key("Key").string(key).key("Source").string(record.source);
    if (!record.version.empty()) json.key("Version").string(record.version);
    json.key("Dir").string(record.directory).end_object();
  }
  create_directories(layout.modules());
  replace_file(manifest_path(layout), json.end_array().end_object().text());
}

config::Locator locate_installed(const Layout& layout, Diagnostics& diagnostics) {
  return [manifest = read_manifest(layout, diagnostics), root = layout.directory](
             const config::Config& child, Diagnostics& problems) -> std::optional<std::string> {
    const auto refuse = [&](std::string summary, const Range& range, std::string cause) {
      const Range shown = config::unless_secret(range, child.source);
      problems.error("module-not-installed"_code, std::move(summary))
          .at(shown)
          .because(shown ? std::move(cause) : fmt::format("{}: {}", range.place(), cause))
          .fix("Run loam init.");
      return std::nullopt;
    };
    const auto found = manifest.find(config::module_key(child.path));
    const Range source = hcl::range_of(*child.call->source);
    if (found == manifest.end()) {
      return refuse("Module not installed", child.call->range,
                    "This call is new since the directory was initialized.");
    }
    if (!found->second.has_source_of(child)) {
      return refuse("Module source has changed", source,
                    "The module was installed from another source than this call has now.");
    }
    if (!found->second.has_version_for(child)) {
      return refuse("Module version requirements have changed", source,
                    fmt::format("The installed version, {}, does not fit {}.",
                                found->second.version, quote(child.version)));
    }
    if (file_kind(resolve_path(root, found->second.directory)) != FileKind::directory) {
      return refuse("Module not installed", child.call->range,
                    fmt::format("Its folder, {}, is gone.", found->second.directory));
    }
    return found->second.directory;
  };
}

}  // namespace loam::install::modules
