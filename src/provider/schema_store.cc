#include "provider/schema_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "base/file.h"
#include "base/hash.h"
#include "base/os/files.h"
#include "base/strings.h"

namespace loam::provider {
namespace {

/// Variables of the shell, the terminal and Loam itself, which come and go between runs.
bool cannot_shape_schemas(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>({"_",
                                                          "COLORTERM",
                                                          "COLUMNS",
                                                          "DISPLAY",
                                                          "EDITOR",
                                                          "GOGC",
                                                          "GOMAXPROCS",
                                                          "GOMEMLIMIT",
                                                          "LANG",
                                                          "LINES",
                                                          "LS_COLORS",
                                                          "NO_COLOR",
                                                          "OLDPWD",
                                                          "PAGER",
                                                          "PWD",
                                                          "SHLVL",
                                                          "SSH_CLIENT",
                                                          "SSH_CONNECTION",
                                                          "SSH_TTY",
                                                          "STY",
                                                          "TF_CLI_CONFIG_FILE",
                                                          "TF_DATA_DIR",
                                                          "TF_INPUT",
                                                          "TF_IN_AUTOMATION",
                                                          "TF_WORKSPACE",
                                                          "TMPDIR",
                                                          "WINDOWID"});
  constexpr auto prefixes =
      std::to_array<std::string_view>({"LC_", "LOAM_", "TERM", "TF_CLI_ARGS", "TF_LOG",
                                       "TF_PLUGIN_CACHE_", "TF_VAR_", "TMUX", "XDG_"});
  return std::ranges::find(names, name) != names.end() ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

/// Other values, such as credentials, change often and matter to a schema only by being set.
bool is_switch(std::string_view name, std::string_view value) {
  constexpr auto values = std::to_array<std::string_view>(
      {"", "0", "1", "f", "t", "false", "true", "no", "yes", "off", "on"});
  constexpr auto words = std::to_array<std::string_view>(
      {"ALPHA", "BETA", "DISABLE", "ENABLE", "EXPERIMENT", "FEATURE", "PREVIEW"});
  return std::ranges::find(values, ascii_lower(value)) != values.end() ||
         std::ranges::any_of(words, [&](auto word) { return name.find(word) != name.npos; });
}

std::string outline_of(const Environment& environment) {
  std::string outline;
  for (const auto& [name, value] : environment.variables) {
    if (cannot_shape_schemas(name)) continue;
    outline += name;
    if (is_switch(name, value)) outline.append("=").append(value);
    outline += '\0';
  }
  return outline;
}

std::string file_name_for(std::string_view key) {
  return to_hex(digest(Digest::sha256, key).substr(0, 16));
}

/// Keeps ever-changing environments from filling the disk.
void remove_oldest(const std::string& folder) {
  constexpr std::size_t kept_per_package = 8;
  std::vector<std::pair<os::FileTime, std::string>> files;
  for (const DirectoryEntry& entry : list_directory(folder)) {
    std::string path = fmt::format("{}/{}", folder, entry.name);
    if (const auto status = os::file_status(path))
      files.emplace_back(status->modified, std::move(path));
  }
  std::ranges::sort(files);
  for (std::size_t i = 0; i + kept_per_package < files.size(); ++i) {
    remove_tree(files[i].second);
  }
}

}  // namespace

SchemaStore::SchemaStore(std::string cache_directory, const Environment& environment)
    : cache_directory_(std::move(cache_directory)), environment_outline_(outline_of(environment)) {}

std::string SchemaStore::path_for(const std::string& package_hash) const {
  return fmt::format("{}/schemas/{}/{}", cache_directory_, file_name_for(package_hash),
                     file_name_for(environment_outline_));
}

std::optional<SchemaImage> SchemaStore::load(const std::string& package_hash) const {
  if (cache_directory_.empty() || package_hash.empty()) return std::nullopt;
  return SchemaImage::load(path_for(package_hash));
}

std::optional<SchemaImage> SchemaStore::load_for_any_environment(
    const std::string& package_hash) const {
  if (auto own = load(package_hash); own || cache_directory_.empty()) return own;
  const std::string folder = parent_path(path_for(package_hash));
  try {
    for (const DirectoryEntry& entry : list_directory(folder)) {
      if (auto image = SchemaImage::load(fmt::format("{}/{}", folder, entry.name))) return image;
    }
  } catch (const std::system_error&) {
    return std::nullopt;  // Nothing was ever stored for the package.
  }
  return std::nullopt;
}

void SchemaStore::save(const std::string& package_hash, const SchemaImage& image) const {
  if (cache_directory_.empty() || package_hash.empty()) return;
  const std::string path = path_for(package_hash);
  try {
    create_directories(parent_path(path), 0700);
    replace_file(path, image.bytes(), 0600);
    remove_oldest(parent_path(path));
  } catch (const std::system_error&) {
    return;  // A read-only or full disk only makes the next run slower.
  }
}

}  // namespace loam::provider
