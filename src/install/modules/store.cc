#include "install/modules/store.h"

#include <fmt/core.h>

#include <system_error>
#include <utility>

#include "base/hash.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "config/module_source.h"
#include "install/modules/tree.h"
#include "install/store/entry.h"
#include "net/url.h"

namespace loam::install::modules {
namespace {

bool make_writable_folder(const std::string& folder) {
  try {
    create_directories(folder, 0700);  // Private modules lie here.
  } catch (const std::system_error&) {
    return false;
  }
  return os::is_writable(folder);
}

bool is_intact(const std::string& package) {
  try {
    return tree_digest(package) == file_name(package);
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace

Store::Store(std::string cache_directory, std::string data_directory,
             const Cancellation* cancellation)
    : cache_directory_(std::move(cache_directory)),
      data_directory_(std::move(data_directory)),
      cancellation_(cancellation) {}

const std::string& Store::folder() const {
  const std::lock_guard lock(mutex_);
  if (!folder_.empty()) return folder_;
  const std::string shared = resolve_path(cache_directory_, store_name);
  if (!cache_directory_.empty() && make_writable_folder(shared)) {
    lease_ = lease_entry(shared);
    folder_ = shared;
  } else {
    folder_ = substitute_.emplace(data_directory_, store_name, cancellation_).path(store_name);
  }
  return folder_;
}

Origin::Origin(const Store& store, std::string_view address)
    : packages_(store.folder() + "/packages"),
      folder_(
          fmt::format("{}/origins/{}", store.folder(), to_hex(digest(Digest::sha256, address)))),
      shown_(config::shown_module_source(address)),
      staging_(packages_, address, store.cancellation()) {}

std::string Origin::note_path(std::string_view revision) const {
  return fmt::format("{}/{}", folder_, net::percent_encode(revision));
}

bool Origin::has(std::string_view revision) const {
  return file_kind(note_path(revision)) == FileKind::regular;
}

std::optional<Note> Origin::find(std::string_view revision) const {
  if (!has(revision)) return std::nullopt;
  const std::string text = read_file(note_path(revision));
  const auto lines = split(text, '\n');
  if (lines.size() < 3 || lines[0].size() != 64) return std::nullopt;
  Note note{resolve_path(packages_, lines[0]), std::string(lines[1])};
  if (!is_intact(note.package)) return std::nullopt;
  os::touch(note.package);  // The time of its last use.
  return note;
}

std::string Origin::complete(std::string_view start) const {
  std::string found;
  if (file_kind(folder_) != FileKind::directory) return found;
  for (const DirectoryEntry& entry : list_directory(folder_)) {
    if (!entry.name.starts_with(start)) continue;
    if (!found.empty()) return "";
    found = entry.name;
  }
  return found;
}

void Origin::note(std::string_view revision, const Note& note) const {
  if (note.detail.find('\n') != std::string::npos) return;
  create_directories(folder_);
  replace_file(note_path(revision),
               fmt::format("{}\n{}\n{}\n", file_name(note.package), note.detail, shown_));
}

std::string Origin::keep(std::string_view name) const {
  const std::string folder = scratch(name);
  std::string package = resolve_path(packages_, tree_digest(folder));
  // Another origin may have brought the same files, and someone may be copying them.
  if (!os::rename_file(folder, package) && !is_intact(package)) {
    staging_.put(name, package);
  }
  os::touch(package);
  return package;
}

}  // namespace loam::install::modules
