#include "config/files.h"

#include <algorithm>
#include <system_error>

#include "base/file.h"
#include "base/text_input.h"

namespace loam::config {
namespace {

/// The ending that makes a name a configuration file's, or an empty string.
std::string_view config_extension(std::string_view name) {
  for (const std::string_view extension : {".tf", ".tofu", ".tf.json", ".tofu.json"}) {
    if (name.ends_with(extension)) return extension;
  }
  return {};
}

void collect_texts(const Config& config, TextsByPath& texts) {
  for (const hcl::File& file : config.module->files) {
    texts.try_emplace(file.source->name(), file.source->text());
  }
  for (const auto& [name, child] : config.children) collect_texts(*child, texts);
}

}  // namespace

std::optional<std::vector<std::string>> DiskFiles::list(const std::string& directory) const {
  std::vector<std::string> names;
  try {
    for (DirectoryEntry& entry : list_directory(resolve_path(root_, directory))) {
      if (entry.kind != FileKind::directory) names.push_back(std::move(entry.name));
    }
  } catch (const std::system_error&) {
    return std::nullopt;
  }
  return names;
}

SourcePtr DiskFiles::read(const std::string& path, Diagnostics& diagnostics) const {
  return read_source(resolve_path(root_, path), path, diagnostics);
}

std::optional<std::vector<std::string>> SnapshotFiles::list(const std::string& directory) const {
  const std::string prefix = directory == "." ? "" : directory + "/";
  std::vector<std::string> names;
  for (auto at = texts_.lower_bound(prefix); at != texts_.end() && at->first.starts_with(prefix);
       ++at) {
    std::string name = at->first.substr(prefix.size());
    if (name.find('/') == std::string::npos) names.push_back(std::move(name));
  }
  return names;
}

SourcePtr SnapshotFiles::read(const std::string& path, Diagnostics& /*diagnostics*/) const {
  return std::make_shared<const SourceFile>(path, texts_.at(path));
}

TextsByPath snapshot_files(const Config& root) {
  TextsByPath texts;
  collect_texts(root, texts);
  return texts;
}

bool is_override_file(std::string_view name) {
  name.remove_suffix(config_extension(name).size());
  return name == "override" || name.ends_with("_override");
}

std::vector<std::string> module_file_names(const std::vector<std::string>& names) {
  std::vector<std::string> chosen;
  for (const std::string& name : names) {
    const std::string_view extension = config_extension(name);
    if (extension.empty() || name.starts_with('.')) continue;
    if (extension.starts_with(".tf")) {
      std::string twin = name;
      twin.replace(name.size() - extension.size(), 3, ".tofu");
      if (std::ranges::binary_search(names, twin)) continue;
    }
    chosen.push_back(name);
  }
  std::ranges::stable_partition(chosen, [](const auto& name) { return !is_override_file(name); });
  return chosen;
}

}  // namespace loam::config
