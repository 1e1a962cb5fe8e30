#include "backend/sealed_state.h"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>
#include <vector>

#include "backend/journal_seal.h"
#include "backend/paths.h"
#include "base/file.h"
#include "base/os/files.h"

namespace loam::backend {
namespace {

void store_backup_anew(const encryption::Cipher& cipher, const std::string& path) {
  const auto status = os::file_status(path);
  if (!status) return;
  encryption::Cipher::Opened old = cipher.open(read_file(path));
  if (!old.by_fallback) return;
  replace_file(path, cipher.seal(std::move(old.plain)), status->permissions & 0666,
               Durability::synced);
}

bool is_copy_in_clear(const std::string& path) {
  std::string bytes = read_file(path);
  if (path.ends_with(".aside")) return static_cast<bool>(JournalSeal({}).open(std::move(bytes)));
  return !bytes.empty() && !encryption::is_sealed(bytes);
}

/// Among the backups, rescue copies and journals set aside whose names start with `prefix`.
std::vector<std::string> copies_in_clear(const std::string& folder, const std::string& prefix) {
  std::vector<std::string> found;
  if (file_kind(folder) != FileKind::directory) return found;
  for (const DirectoryEntry& entry : list_directory(folder)) {
    const std::string& name = entry.name;
    const bool copy =
        name.ends_with(".backup") || name.ends_with(".aside") || name == "errored.tfstate";
    if (!copy || !name.starts_with(prefix)) continue;
    std::string path = fmt::format("{}/{}", folder, name);
    if (is_copy_in_clear(path)) found.push_back(std::move(path));
  }
  return found;
}

}  // namespace

std::optional<encryption::Cipher::Opened> decrypt_state(const encryption::Cipher& cipher,
                                                        std::string stored, std::string_view name,
                                                        Diagnostics& diagnostics) {
  try {
    return cipher.open(std::move(stored));
  } catch (const encryption::Error& failure) {
    diagnostics.error(undecryptable_code, "Failed to decrypt state")
        .because(
            fmt::format("Loam cannot read {}, and leaves it as it is: {}.", name, failure.what()))
        .fix(
            "Check the key. To change how a state is stored, keep the method that wrote it in a "
            "fallback block until an apply has stored it anew.");
    return {};
  }
}

std::string seal_if_plain(const encryption::Cipher& cipher, std::string stored) {
  if (stored.empty() || encryption::is_sealed(stored)) return stored;
  return cipher.seal(std::move(stored));
}

void review_earlier_copies(const encryption::Cipher& cipher, const std::string& directory,
                           const std::string& state_file, Diagnostics& diagnostics) {
  std::string list;
  const auto look_in = [&](const std::string& folder, const std::string& prefix) {
    for (const std::string& path : copies_in_clear(folder, prefix)) {
      list += "\n  - " + path.substr(path.starts_with(directory + "/") ? directory.size() + 1 : 0);
    }
  };
  const auto attempt = [&](std::string_view what, const auto& step) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      diagnostics.warning("backup-failed"_code, "Failed to review the backups of the state")
          .because(fmt::format("Loam cannot {}: {}. The new state was saved.", what, error.what()));
    }
  };
  if (!state_file.empty()) {
    attempt("store its .backup file anew",
            [&] { store_backup_anew(cipher, state_file + ".backup"); });
  }
  if (!cipher.encrypts()) return;
  attempt("tell which are in the clear", [&] {
    if (!state_file.empty()) look_in(parent_path(state_file), file_name(state_file) + ".");
    look_in(directory, "errored.tfstate");
    look_in(private_folder(directory), "");
  });
  if (list.empty()) return;
  diagnostics.warning("state-copies-in-clear"_code, "Earlier copies of the state are not encrypted")
      .because(fmt::format("The state is encrypted now, but these files are not:{}", list))
      .fix("Delete them when you no longer need a way back; they may hold secrets.");
}

}  // namespace loam::backend
