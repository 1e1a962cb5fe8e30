#include "upgrade/providers/working_copy.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/links.h"
#include "base/os/files.h"
#include "base/paths.h"
#include "base/strings.h"

namespace loam::upgrade {
namespace {

constexpr int most_links_followed = 40;  // As in Linux.
constexpr int package_depth = 5;         // HOST/NAMESPACE/TYPE/VERSION/PLATFORM

/// Large, and not changed by an upgrade.
bool stays_a_link(const std::string& folder) {
  const std::string name = file_name(folder);
  return name == ".git" || name == ".terraform" || name == ".terragrunt-cache" ||
         name == "__pycache__" || !os::is_readable(folder) ||
         file_kind(folder + "/pyvenv.cfg") == FileKind::regular;
}

void make_link(const std::string& target, const std::string& link) {
  if (!os::make_symbolic_link(target, link) && errno != EEXIST) throw_io_error("link", link);
}

}  // namespace

std::string WorkingCopy::open_way_to(const std::string& original, int links_followed) {
  if (links_followed == most_links_followed) {
    throw std::system_error(ELOOP, std::generic_category(), "cannot follow " + original);
  }
  std::string reached = "/";
  for (const std::string_view name : split(original, '/')) {
    open_folder(reached);
    const std::string next = resolve_path(reached, name);
    const std::string target = link_target(next);
    reached =
        target.empty()
            ? next
            : open_way_to(target.starts_with('/') ? target : fmt::format("{}/{}", reached, target),
                          links_followed + 1);
  }
  return reached;
}

void WorkingCopy::open_folder(const std::string& original) {
  if (!opened_.insert(original).second) return;
  if (!link_target(path(original)).empty()) remove_tree(path(original));
  create_directories(path(original));
  if (file_kind(original) != FileKind::directory || !os::is_readable(original)) return;
  for (const DirectoryEntry& entry : list_directory(original)) {
    const std::string inner = resolve_path(original, entry.name);
    const std::string target = link_target(inner);
    // A link must lead to the copy of what it names, should that be taken.
    make_link(target.empty()            ? inner
              : target.starts_with('/') ? path(target)
                                        : target,
              path(inner));
  }
}

void WorkingCopy::copy(const std::string& original) {
  if (original == root() || !copied_.insert(original).second) return;
  const FileKind kind = file_kind(original);
  if (kind == FileKind::regular && os::is_readable(original)) {
    remove_tree(path(original));
    os::copy_file(original, path(original));
  }
  if (kind != FileKind::directory) return;
  // Only its top is opened, where a link may lead to an SDK.
  if (file_name(original) == "node_modules") {
    open_packages(original, 2);
    return;
  }
  open_folder(original);
  for (const DirectoryEntry& entry : list_directory(original)) {
    const std::string inner = resolve_path(original, entry.name);
    if (!entry.is_link && (entry.kind != FileKind::directory || !stays_a_link(inner))) copy(inner);
  }
}

void WorkingCopy::open_packages(const std::string& original, int depth) {
  if (depth == 0 || file_kind(original) != FileKind::directory) return;
  open_folder(original);
  for (const DirectoryEntry& entry : list_directory(original)) {
    const std::string inner = resolve_path(original, entry.name);
    if (depth > 1) open_packages(entry.is_link ? open_way_to(inner) : inner, depth - 1);
  }
}

std::string WorkingCopy::take(const std::string& original) {
  std::string real = open_way_to(original);
  copy(real);
  return real;
}

void WorkingCopy::take_data_directory(const std::string& original) {
  const std::string packages = open_way_to(original + "/providers");
  copied_.insert(packages);
  open_packages(packages, package_depth);
  take(original + "/modules");
  take(original);
}

std::string WorkingCopy::track(const std::string& original) {
  std::string real = take(original);
  const auto holds_it = [&](const std::string& tracked) { return is_within(tracked, real); };
  if (std::ranges::none_of(tracked_, holds_it)) read_into(real, before_);
  tracked_.insert(real);
  return real;
}

void WorkingCopy::write(const std::string& original, std::string_view bytes) {
  replace_file(path(track(original)), bytes);
}

void WorkingCopy::read_into(const std::string& original, Contents& contents) const {
  const std::string copy = path(original);
  const FileKind kind = link_target(copy).empty() ? file_kind(copy) : FileKind::other;
  if (kind == FileKind::regular) contents.emplace(original, read_file(copy));
  const std::string name = file_name(original);
  if (kind != FileKind::directory || name == "node_modules" || name == "__pycache__") return;
  for (const DirectoryEntry& entry : list_directory(copy)) {
    read_into(resolve_path(original, entry.name), contents);
  }
}

FileChanges WorkingCopy::changes() const {
  Contents after;
  for (const std::string& tracked : tracked_) read_into(tracked, after);
  FileChanges changes;
  for (const auto& [original, old] : before_) {
    if (!after.contains(original)) changes.push_back({original, old, std::nullopt});
  }
  for (auto& [original, now] : after) {
    const auto old = before_.find(original);
    if (old == before_.end()) {
      changes.push_back({original, std::nullopt, std::move(now)});
    } else if (old->second != now) {
      changes.push_back({original, old->second, std::move(now)});
    }
  }
  return changes;
}

}  // namespace loam::upgrade
