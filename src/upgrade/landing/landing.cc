#include "upgrade/landing/landing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/hash.h"
#include "base/os/files.h"
#include "base/os/locks.h"
#include "base/strings.h"
#include "install/cli_config.h"
#include "upgrade/landing/journal.h"

namespace loam::upgrade {
namespace {

/// Empty if someone else holds the lock.
Descriptor lock_folder(const std::string& folder) {
  Descriptor held = os::open_file(folder, os::Opening::folder);
  if (!held) throw_io_error("open", folder);
  const bool is_taken = !os::try_only_lease(held.get()) && errno == EWOULDBLOCK;
  return is_taken ? Descriptor() : std::move(held);
}

bool has_member(const std::vector<std::string>& all, const std::string& one) {
  return std::ranges::find(all, one) != all.end();
}

void stage(const FileChange& change, unsigned mode) {
  const std::string path = staged_path(change.path);
  create_directories(parent_path(path));
  os::discard_file(path);
  const Descriptor file = os::open_file(path, os::Opening::create_new, mode);
  if (!file) throw_io_error("write", change.path);
  write_all(file.get(), *change.after, change.path);
  if ((change.before && !os::set_permissions(path, mode)) || !os::sync_data(file.get())) {
    throw_io_error("write", change.path);
  }
}

/// Makes the renames durable, and removes the folders that lost their last file.
void settle_folders(const FileChanges& changes) {
  std::set<std::string> folders;
  for (const FileChange& change : changes) folders.insert(parent_path(change.path));
  for (const std::string& folder : folders) sync_directory(folder);
  for (std::string folder : folders) {
    for (; file_kind(folder) == FileKind::directory; folder = parent_path(folder)) {
      os::discard_empty_folder(folder);
      if (file_kind(folder) != FileKind::missing) break;
    }
  }
}

}  // namespace

void report_interrupted(Diagnostics& diagnostics) {
  diagnostics.error("upgrade-interrupted"_code, "The upgrade was interrupted")
      .because("No file was changed.");
}

std::optional<Landing> Landing::begin(std::vector<std::string> folders,
                                      const Environment& environment, Diagnostics& diagnostics) {
  Landing landing;
  landing.folders_ = std::move(folders);
  const std::string cache = install::cache_directory(environment);
  if (cache.empty()) {
    diagnostics.error("upgrade-needs-cache"_code, "No cache folder")
        .because("Loam keeps there what it needs to undo a change that is cut short.")
        .fix("Set HOME or XDG_CACHE_HOME.");
    return std::nullopt;
  }
  landing.journals_ = cache + "/landings";
  for (const std::string& folder : landing.folders_) {
    if (landing.locks_.emplace_back(lock_folder(folder))) continue;
    diagnostics.error("upgrade-in-progress"_code, "Another upgrade is running")
        .because(fmt::format("Another Loam is working on {}.", folder))
        .fix("Wait until it has ended.");
    return std::nullopt;
  }
  landing.recover(diagnostics);
  return landing;
}

void Landing::recover(Diagnostics& diagnostics) const {
  if (file_kind(journals_) != FileKind::directory) return;
  for (const DirectoryEntry& entry : list_directory(journals_)) {
    const std::string path = journals_ + "/" + entry.name;
    const auto journal = LandingJournal::parse(read_file_if_present(path).value_or(""));
    // One that still ran would hold the lock that is ours now.
    const auto is_ours = [&](const std::string& folder) { return has_member(folders_, folder); };
    if (!journal || std::ranges::none_of(journal->folders, is_ours)) continue;
    const std::vector<std::string> left = journal->roll_back();
    remove_tree(path);
    Diagnostic& notice =
        diagnostics.warning("upgrade-taken-back"_code, "An unfinished upgrade was taken back")
            .because(fmt::format("An earlier run was killed while it changed files in {}. They "
                                 "are again as they were before it.",
                                 join(journal->folders, ", ")));
    if (!left.empty()) {
      notice.fix(fmt::format("Check these, which were edited since and so were left alone: {}.",
                             join(left, ", ")));
    }
  }
}

std::string Landing::prepare(const FileChanges& changes) const {
  const LandingJournal journal = LandingJournal::of(folders_, changes);
  std::string path = fmt::format("{}/{}.json", journals_, random_uuid());
  create_directories(journals_, 0700);
  replace_file(path, journal.text(), 0600, Durability::synced);
  try {
    for (std::size_t i = 0; i < changes.size(); ++i) {
      if (changes[i].after) stage(changes[i], journal.files[i].mode);
    }
  } catch (const std::system_error&) {
    std::ignore = journal.roll_back();
    remove_tree(path);
    throw;
  }
  return path;
}

void Landing::put_in_place(const FileChange& change) {
  if (!change.after) {
    remove_tree(change.path);
  } else if (!os::rename_file(staged_path(change.path), change.path)) {
    throw_io_error("replace", change.path);
  }
}

bool Landing::land(const FileChanges& changes, Diagnostics& diagnostics) const {
  std::string journal;
  try {
    for (const FileChange& change : changes) {
      if (read_file_if_present(change.path) == change.before) continue;
      diagnostics.error("upgrade-file-changed"_code, "A file changed during the upgrade")
          .because(fmt::format("{} is no longer as it was read. Nothing was changed.", change.path))
          .fix("Run the command again.");
      return false;
    }
    journal = prepare(changes);
    for (const FileChange& change : changes) put_in_place(change);
    settle_folders(changes);
    remove_tree(journal);
    sync_directory(journals_);
    return true;
  } catch (const std::system_error& error) {
    if (const auto text = journal.empty() ? std::nullopt : read_file_if_present(journal)) {
      std::ignore = LandingJournal::parse(*text).value().roll_back();
      remove_tree(journal);
    }
    diagnostics.error("upgrade-not-written"_code, "Failed to write the changes")
        .because(fmt::format("Loam {}. Every file is as it was.", error.what()))
        .fix(
            "Check the folder's permissions and the disk's free space, and run the command again.");
    return false;
  }
}

bool Landing::take_back(FileChanges changes, Diagnostics& diagnostics) const {
  for (FileChange& change : changes) {
    change.after = std::exchange(change.before, read_file_if_present(change.path));
  }
  return land(changes, diagnostics);
}

}  // namespace loam::upgrade
