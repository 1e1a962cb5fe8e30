#include "stack/copy/mirror.h"

#include <algorithm>

#include "base/file.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "lockfile/lockfile.h"
#include "stack/paths.h"

namespace loam::stack {
namespace {

constexpr std::string_view manifest_name = ".loam-manifest";
constexpr std::string_view manifest_header = "loam manifest 1";

bool is_tool_folder(std::string_view name) {
  return name == cache_folder || name == stack_folder || name == ".git" || name == ".terraform" ||
         name == ".loam";
}

/// Whether a pattern names the path, or a folder that it is in.
bool is_named_by(const std::vector<std::string>& patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](const std::string& written) {
    const std::string pattern = clean_path(written);
    return matches_glob(pattern, path) || matches_glob(pattern + "/**", path);
  });
}

struct FolderWalk {
  const CopyRules& rules;
  const std::string& to;
  Listing& listing;
  std::vector<std::string> open;  // Real paths, so that a link to one of them is not followed.

  void add(const std::string& folder, const std::string& prefix, bool in_hidden) {
    const std::string real = os::real_path(folder);
    if (std::ranges::count(open, real) != 0 || folder == rules.skipped_folder) return;
    open.push_back(real);
    for (const DirectoryEntry& entry : list_directory(folder)) {
      const std::string path = prefix + entry.name;
      if (is_tool_folder(entry.name) || entry.name == manifest_name ||
          is_named_by(rules.excluded, path))
        continue;
      const bool is_usual = entry.name == lockfile::file_name || entry.name == ".tflint.hcl";
      const bool hidden =
          in_hidden || (entry.name.starts_with('.') && !is_usual && !rules.with_hidden);
      if (entry.kind == FileKind::directory && (!hidden || !rules.included.empty())) {
        add(resolve_path(folder, entry.name), path + "/", hidden);
      } else if (entry.kind == FileKind::regular &&
                 (!hidden || is_named_by(rules.included, path))) {
        listing[resolve_path(to, path)] = {resolve_path(folder, entry.name)};
      }
    }
    open.pop_back();
  }
};

bool is_state_file(std::string_view path) {
  return path.ends_with(".tfstate") || path.ends_with(".tfstate.backup");
}

bool is_later_state(const std::string& candidate, const std::string& present) {
  const auto next = JsonDocument::parse(candidate);
  const auto now = JsonDocument::parse(present);
  if (!next || !now || next->root()["lineage"].text() != now->root()["lineage"].text())
    return false;
  const auto rank = [](std::string_view serial) { return std::pair(serial.size(), serial); };
  return rank(next->root()["serial"].text()) > rank(now->root()["serial"].text());
}

/// Generated files and states may hold secrets.
unsigned mode_for(const WantedFile& file) {
  const auto origin = os::file_status(file.origin);
  return origin ? origin->permissions | 0200U : 0600;
}

bool lacks_executable_bit(const std::string& path, const WantedFile& file) {
  constexpr unsigned executable = 0100;
  if ((mode_for(file) & executable) == 0) return false;
  const auto copy = os::file_status(path);
  return copy && (copy->permissions & executable) == 0;
}

void place_file(const std::string& path, const WantedFile& file, const std::string& contents) {
  if (file_kind(path) == FileKind::directory) remove_tree(path);
  const std::optional<std::string> present = read_file_if_present(path);
  if (present == contents && !lacks_executable_bit(path, file)) return;
  if (present && is_state_file(path) && !is_later_state(contents, *present)) return;
  if (!present) create_directories(parent_path(path));
  replace_file(path, contents, mode_for(file));
}

/// Terragrunt's copy may be of another version. Without its mark, it copies anew on its next run.
void take_over_from_terragrunt(const std::string& root, std::vector<std::string>& written) {
  const std::string mark = resolve_path(root, ".terragrunt-source-version");
  if (file_kind(mark) == FileKind::missing) return;
  Listing present;
  list_files(root, root, {}, present);
  for (const auto& [path, file] : present) {
    if (is_module_file(path) || path.ends_with(".tfvars") || path.ends_with(".tfvars.json"))
      written.push_back(path);
  }
  remove_tree(mark);
}

}  // namespace

void list_files(const std::string& from, const std::string& to, const CopyRules& rules,
                Listing& listing) {
  FolderWalk{rules, to, listing}.add(from, "", false);
}

std::string source_digest(std::string_view source) {
  return to_hex(digest(Digest::sha256, source));
}

Manifest Manifest::read(const std::string& directory) {
  const std::string text =
      read_file_if_present(resolve_path(directory, manifest_name)).value_or("");
  const std::vector<std::string_view> lines = split(text, '\n');
  if (lines.size() < 2 || lines.front() != manifest_header) return {};
  Manifest manifest{std::string(lines[1])};
  for (std::size_t i = 2; i < lines.size(); ++i) {
    if (!lines[i].empty()) manifest.paths.push_back(resolve_path(directory, lines[i]));
  }
  return manifest;
}

bool is_working_copy(const std::string& directory) {
  const auto holds = [&](std::string_view name) {
    return file_kind(resolve_path(directory, name)) != FileKind::missing;
  };
  if (directory.find(std::string(cache_folder) + "/") != std::string::npos) return true;
  // The units of a stack are copies too, but are not where their modules run.
  return holds(".terragrunt-module-manifest") || !Manifest::read(directory).source.empty();
}

std::string mirror(const std::string& root, const std::string& directory, const Listing& listing,
                   std::string_view source) {
  std::vector<std::string> written = Manifest::read(directory).paths;
  take_over_from_terragrunt(root, written);
  for (const std::string& path : written) {
    const bool is_kept =
        listing.contains(path) || is_state_file(path) || file_name(path) == lockfile::file_name;
    if (!is_kept && is_within(root, path) && file_kind(path) == FileKind::regular)
      remove_tree(path);
  }

  // The manifest comes first, so that a run which is cut short leaves no file that it does not
  // know.
  std::string manifest = std::string(manifest_header) + "\n" + std::string(source) + "\n";
  for (const auto& [path, file] : listing) {
    if (path.find('\n') == std::string::npos) manifest += relative_path(directory, path) + "\n";
  }
  place_file(resolve_path(directory, manifest_name), {}, manifest);

  std::string modules;
  for (const auto& [path, file] : listing) {
    // A state or a lock beside the source may go away while another unit runs.
    const std::optional<std::string> contents =
        file.origin.empty() ? file.contents : read_file_if_present(file.origin);
    if (!contents) continue;
    place_file(path, file, *contents);
    if (is_module_file(path)) modules += path + '\0' + digest(Digest::sha256, *contents);
  }
  return source_digest(modules);
}

}  // namespace loam::stack
