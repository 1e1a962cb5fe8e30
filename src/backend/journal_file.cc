#include "backend/journal_file.h"

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "backend/paths.h"
#include "backend/supervised.h"
#include "base/os/files.h"
#include "base/os/locks.h"

namespace loam::backend {
namespace {

/// FNV-1a. Every command looks for a journal, and starting OpenSSL for that would be felt.
std::uint64_t journal_name_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001b3;
  return hash;
}

Descriptor open_journal(const std::string& path, os::Opening opening) {
  Descriptor file = os::open_file(path, opening);
  if (!file && errno != ENOENT && errno != ENOTDIR) throw_io_error("open", path);
  return file;
}

}  // namespace

JournalFile::JournalFile(const std::string& directory, std::string_view storage,
                         encryption::Cipher cipher, const SupervisedStorage* mirror)
    : directory_(directory),
      path_(
          fmt::format("{}/{:016x}.journal", private_folder(directory), journal_name_hash(storage))),
      seal_(std::move(cipher)),
      mirror_(mirror) {}

std::optional<JournalFile::Found> JournalFile::peek() const {
  const Descriptor file = open_journal(path_, os::Opening::read);
  if (!file) {
    std::string mirrored = mirror_ != nullptr ? mirror_->read_journal() : "";
    return mirrored.empty() ? std::nullopt : std::optional(Found{std::move(mirrored)});
  }
  return Found{read_all(file.get(), path_),
               os::is_locked_elsewhere(file.get()) || !os::is_still_at(file.get(), path_)};
}

std::optional<JournalFile::Found> JournalFile::adopt() {
  if (mirror_ != nullptr && file_kind(path_) == FileKind::missing) {
    const std::optional<Found> mirrored = peek();
    if (!mirrored) return std::nullopt;
    make_private_folder(directory_);
    replace_file(path_, mirrored->bytes, 0600);
  }
  Descriptor file = open_journal(path_, os::Opening::update);
  if (!file) return std::nullopt;
  if (!os::try_lock_file(file.get(), path_) || !os::is_still_at(file.get(), path_)) return peek();
  file_ = std::move(file);
  return Found{read_all(file_.get(), path_)};
}

void JournalFile::start(std::string entries) {
  sound_ = false;
  const std::string bytes = seal_.start(std::move(entries));
  const std::string folder = make_private_folder(directory_);
  const std::string fresh = file_ ? path_ + ".new" : path_;
  Descriptor file =
      os::open_file(fresh, file_ ? os::Opening::create : os::Opening::create_new, 0600);
  if (!file && errno != EEXIST) throw_io_error("create", fresh);
  if (!file || !os::try_lock_file(file.get(), fresh)) {
    throw std::runtime_error("cannot create " + path_ + ": another run is changing this state");
  }
  try {
    write_all(file.get(), bytes, path_);
    if (!os::sync_data(file.get())) throw_io_error("sync", path_);
    if (file_ && !os::rename_file(fresh, path_)) throw_io_error("replace", path_);
  } catch (const std::system_error&) {
    os::discard_file(fresh);
    throw;
  }
  file_ = std::move(file);
  sync_directory(folder);
  if (mirror_ != nullptr) mirror_->replace_journal(bytes);
  size_ = bytes.size();
  sound_ = true;
}

void JournalFile::demand_sound() const {
  if (!sound_) throw std::runtime_error("cannot write " + path_ + ": an earlier write failed");
}

void JournalFile::append(std::string entries) {
  demand_sound();
  try {
    const std::string bytes = seal_.more(std::move(entries));
    write_all(file_.get(), bytes, path_);
    if (mirror_ != nullptr) mirror_->append_to_journal(size_, bytes);
    size_ += bytes.size();
  } catch (const std::runtime_error&) {
    sound_ = false;  // Nothing after half an entry could be read.
    throw;
  }
  ++appended_;
}

void JournalFile::sync() {
  const std::uint64_t needed = appended_;
  const std::lock_guard lock(syncing_);
  if (synced_ >= needed) return;
  demand_sound();
  const std::uint64_t covered = appended_;
  if (!os::sync_data(file_.get())) {
    sound_ = false;  // A second try could succeed without the lost pages.
    throw_io_error("sync", path_);
  }
  synced_ = covered;
}

void JournalFile::let_go() {
  sound_ = false;
  file_ = Descriptor();
  if (mirror_ != nullptr) mirror_->remove_journal();
}

void JournalFile::remove() {
  if (!file_) return;
  os::discard_file(path_);  // If it stays, the next run finds that it holds nothing new.
  let_go();
}

std::string JournalFile::set_aside() {
  if (!file_) return {};
  std::string aside = dated_path(path_, "aside");
  if (!os::rename_file(path_, aside)) throw_io_error("rename", path_);
  let_go();
  return aside;
}

}  // namespace loam::backend
