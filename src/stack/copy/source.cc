#include "stack/copy/source.h"

#include <fmt/core.h>

#include "address/provider.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/strings.h"
#include "config/module_source.h"
#include "install/modules/error.h"
#include "stack/paths.h"

namespace loam::stack {
namespace {

std::string without_query(const std::string& source) { return source.substr(0, source.find('?')); }

std::string folder_name_for(std::string_view text) {
  std::string name = to_base64(digest(Digest::sha1, text));
  std::erase(name, '=');
  return replace_all(replace_all(name, "+", "-"), "/", "_");
}

/// `tfr://HOST/NAMESPACE/NAME/SYSTEM?version=V`, where the host may be left out.
void read_registry_address(Source& source, const Options& options) {
  constexpr std::string_view parameter = "version=";
  const std::string query = source.package.substr(source.identity.size());
  if (const std::size_t start = query.find(parameter); start != std::string::npos) {
    source.version = split(std::string_view(query).substr(start + parameter.size()), '&').front();
  }
  source.package = source.identity.substr(std::string_view("tfr://").size());
  if (!source.package.starts_with('/')) return;
  const std::string host = options.environment.get("TG_TF_DEFAULT_REGISTRY_HOST");
  source.package.insert(0, host.empty() ? std::string(address::default_registry) : host);
}

/// The same subfolder of another package.
Source replaced(const Source& source, const std::string& replacement, const Options& options) {
  Source other = Source::parse(replacement, options.directory, options);
  other.subfolder = clean_path(fmt::format("./{}/{}", other.subfolder, source.subfolder));
  return other;
}

}  // namespace

Source Source::parse(const std::string& text, const std::string& base, const Options& options) {
  constexpr std::string_view file_scheme = "file://";
  const std::string path =
      without_query(text.starts_with(file_scheme) ? text.substr(file_scheme.size()) : text);
  const std::size_t slashes = path.find("//", 1);
  const std::string folder = resolve_path(base, path.substr(0, slashes));
  const bool looks_local =
      path.starts_with('.') || path.starts_with('/') ||
      (path.find(':') == std::string::npos && file_kind(folder) == FileKind::directory);
  if (looks_local) {
    return {
        .package = folder,
        .subfolder = slashes == std::string::npos ? "" : clean_path("./" + path.substr(slashes)),
        .identity = std::string(file_scheme) + folder,
        .is_local = true};
  }
  const config::SourceParts parts = config::split_subfolder(text);
  Source source{.package = parts.package, .subfolder = parts.subfolder};
  source.identity = without_query(source.package);
  if (text.starts_with("tfr://")) read_registry_address(source, options);
  return source;
}

Source Source::of_unit(const Section& settings, const std::string& directory,
                       const Options& options) {
  if (!options.source.empty() && !options.all && directory == options.directory) {
    return parse(options.source, options.directory, options);
  }
  const Section& terraform = settings.only("terraform");
  if (terraform.text("source").empty()) return parse(".", directory, options);
  const Source source = parse(terraform.text("source"), directory, options);
  return options.all && !options.source.empty() ? replaced(source, options.source, options)
                                                : source.mapped(options);
}

Source Source::mapped(const Options& options) const {
  const auto other = options.source_map.find(identity);
  return other == options.source_map.end() ? *this : replaced(*this, other->second, options);
}

std::string Source::folder(Session& session, const Role& role, const Range& range,
                           Diagnostics& diagnostics) const {
  std::string found = package;
  try {
    if (!is_local) found = session.fetch(package, version, role);
  } catch (const std::exception& failure) {
    install::modules::report_fetch_failure(failure, package, range, diagnostics);
    return {};
  }
  const std::string module = resolve_path(found, "./" + subfolder);
  if (is_within(found, module) && file_kind(module) == FileKind::directory) return found;
  diagnostics.error("missing-unit-source"_code, "Source not found")
      .at(config::unless_secret(range, package))
      .because(is_local && file_kind(found) != FileKind::directory
                   ? fmt::format("There is no folder {}.", quote(session.shown(found)))
                   : fmt::format("{} holds no folder {}.",
                                 quote(is_local ? session.shown(found)
                                                : config::shown_module_source(package)),
                                 quote(subfolder)))
      .fix("Write the source as PACKAGE//FOLDER. A local path starts at the unit's folder.");
  return {};
}

std::string copy_directory(const Source& source, const Section& settings,
                           const std::string& directory, const Options& options) {
  const std::string cache = options.download_directory.empty() ? settings.text("download_dir")
                                                               : options.download_directory;
  return fmt::format("{}/{}/{}", resolve_path(directory, cache.empty() ? cache_folder : cache),
                     folder_name_for(directory), folder_name_for(source.identity));
}

}  // namespace loam::stack
