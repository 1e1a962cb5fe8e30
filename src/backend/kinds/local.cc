#include <fmt/core.h>

#include <stdexcept>
#include <system_error>
#include <utility>

#include "backend/kinds/kind.h"
#include "base/file.h"
#include "base/links.h"
#include "base/os/files.h"
#include "base/os/locks.h"

namespace loam::backend {
namespace {

/// The holder may not have written the file yet, or not let us read it.
LockInfo read_lock_info(const std::string& path) {
  const Descriptor file = os::open_file(path, os::Opening::read);
  return file ? LockInfo::from_json(read_all(file.get(), path)) : LockInfo();
}

bool is_empty_file(int fd) {
  const auto status = os::file_status(fd);
  return status && status->size == 0;
}

/// Rewrites the file in place: other engines lock its inode, and one that is waiting would keep
/// the old inode if a new file were renamed over it.
class LocalStorage final : public Storage {
 public:
  LocalStorage(std::string name, Files files) : name_(std::move(name)), files_(std::move(files)) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Files files() const override { return files_; }
  [[nodiscard]] std::string read() override { return read_file_if_present(path()).value_or(""); }

  void write(std::string_view bytes) override {
    // Someone may have replaced or removed the file, as a checkout does.
    if (!file_ || !os::is_still_at(file_.get(), path())) {
      open_file();
      if (locked_ && !os::try_lock_file(file_.get(), name_)) {
        file_ = Descriptor();
        locked_ = false;
        throw std::runtime_error("cannot write " + name_ +
                                 ": another run has replaced and locked it");
      }
    }
    const int fd = file_.get();
    const bool first = is_empty_file(fd);
    os::overwrite_file(fd, bytes, name_);
    if (!os::sync_data(fd)) throw_io_error("sync", name_);
    if (first) sync_directory(parent_path(path()));
  }

  [[nodiscard]] std::optional<LockInfo> try_lock(LockInfo& info) override {
    do {
      open_file();
      if (!os::try_lock_file(file_.get(), name_)) return read_lock_info(info_path());
    } while (!os::is_still_at(file_.get(), path()));
    locked_ = true;
    try {
      replace_file(info_path(), info.json(), 0600);
    } catch (const std::system_error&) {
      os::discard_file(info_path());  // The lock holds without it, but an old one would mislead.
    }
    return std::nullopt;
  }

  void unlock() override {
    if (!std::exchange(locked_, false)) return;
    os::discard_file(info_path());
    if (created_ && is_empty_file(file_.get()) && os::is_still_at(file_.get(), path())) {
      os::discard_file(os::real_path(path()));  // A link to a state yet to be written stays.
    }
    file_ = Descriptor();
  }

  void force_unlock(const std::string& /*id*/) override {
    const Descriptor file = os::open_file(path(), os::Opening::read);
    if (!file || !os::is_locked_elsewhere(file.get())) {
      throw std::runtime_error(name_ + " is not locked");
    }
    throw std::runtime_error("a running process holds the lock on " + name_ +
                             ", and a local lock ends only when its process does");
  }

 private:
  [[nodiscard]] const std::string& path() const { return files_.state; }
  [[nodiscard]] std::string info_path() const {
    return fmt::format("{}/.{}.lock.info", parent_path(path()), file_name(path()));
  }

  void open_file() {
    created_ = file_kind(path()) == FileKind::missing;
    if (created_) create_directories(parent_path(path()));
    file_ = os::open_file(path(), os::Opening::update_or_create);
    if (!file_) throw_io_error("open", name_);
  }

  std::string name_;
  Files files_;
  Descriptor file_;
  bool created_ = false;
  bool locked_ = false;
};

struct LocalSettings {
  std::string path;
  std::string workspace_dir;
};

class LocalBackend final : public Backend {
 public:
  LocalBackend(std::string directory, LocalSettings settings, StateFlags flags)
      : directory_(std::move(directory)),
        settings_(std::move(settings)),
        flags_(std::move(flags)) {}

  [[nodiscard]] std::vector<std::string> workspaces() const override {
    std::vector<std::string> names{std::string(default_workspace)};
    const std::string folder = resolve_given_path(directory_, settings_.workspace_dir);
    if (file_kind(folder) != FileKind::directory) return names;
    for (DirectoryEntry& entry : list_directory(folder)) {
      if (entry.kind == FileKind::directory && entry.name != default_workspace) {
        names.push_back(std::move(entry.name));
      }
    }
    return names;
  }

  void create_workspace(const std::string& name) override { create_directories(folder_of(name)); }
  void delete_workspace(const std::string& name) override { remove_tree(folder_of(name)); }

  [[nodiscard]] std::unique_ptr<Storage> storage(const std::string& workspace) const override {
    const std::string usual = workspace == default_workspace
                                  ? settings_.path
                                  : folder_of(workspace) + "/terraform.tfstate";
    const std::string input =
        resolve_given_path(directory_, flags_.state.empty() ? usual : flags_.state);
    Storage::Files files;
    files.state =
        flags_.state_out.empty() ? input : resolve_given_path(directory_, flags_.state_out);
    if (files.state != input) files.input = input;
    if (flags_.backup.empty()) {
      files.backup = files.state + ".backup";
    } else if (flags_.backup != "-") {
      files.backup = resolve_given_path(directory_, flags_.backup);
    }
    // A relative name lets the journal be found after the whole folder has moved.
    const bool inside = files.state.starts_with(directory_ + "/");
    std::string name = files.state.substr(inside ? directory_.size() + 1 : 0);
    return std::make_unique<LocalStorage>(std::move(name), std::move(files));
  }

 private:
  [[nodiscard]] std::string folder_of(const std::string& workspace) const {
    return resolve_given_path(directory_, settings_.workspace_dir + "/" + workspace);
  }

  std::string directory_;
  LocalSettings settings_;
  StateFlags flags_;
};

std::shared_ptr<Backend> open_local(const SettingsReader& settings, const Context& context) {
  for (const auto& [name, summary] :
       {std::pair{"path", "Invalid local state file path"},
        {"workspace_dir", "Invalid local workspace directory path"}}) {
    if (settings.has(name) && settings.text(name).empty()) {
      settings.refuse(name, "It is empty.").fix("Leave it out instead.").summary = summary;
    }
  }
  return std::make_shared<LocalBackend>(
      context.directory,
      LocalSettings{settings.text("path", {}, "terraform.tfstate"),
                    settings.text("workspace_dir", {}, "terraform.tfstate.d")},
      context.flags);
}

}  // namespace

Kind local_kind() { return {Shape().strings({"path", "workspace_dir"}), open_local}; }

}  // namespace loam::backend
