#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "backend/journal_seal.h"
#include "base/file.h"

namespace loam::backend {

class SupervisedStorage;

/// The journal of one state, as a file. Whoever writes it holds a lock on it, which tells the
/// journal of a running apply from one that a crash left. Failed I/O throws.
/// `sync` may run beside `append` and other `sync`s; the caller serialises the rest.
class JournalFile {
 public:
  /// `directory` is the root module's, and `storage` the name of the state. A `mirror` gets
  /// each write before it returns, and has the journal if this directory lacks it.
  JournalFile(const std::string& directory, std::string_view storage,
              encryption::Cipher cipher = {}, const SupervisedStorage* mirror = nullptr);

  [[nodiscard]] const std::string& path() const { return path_; }

  struct Found {
    std::string bytes;
    bool live = false;  // Its run is still going.
  };
  [[nodiscard]] std::optional<Found> peek() const;
  /// As `peek`, and takes over a journal that is not live.
  [[nodiscard]] std::optional<Found> adopt();
  /// The entries in what was found, decrypted.
  [[nodiscard]] Expected<std::string> entries(const Found& found) const {
    return seal_.open(found.bytes);
  }

  /// Makes a durable journal, which replaces the one that is held in a single step.
  void start(std::string entries);
  /// As `start`, for a journal that nothing may be appended to.
  void start_closed(std::string entries) {
    start(std::move(entries));
    sound_ = false;
  }
  /// Whether it was started here and no write has failed since.
  [[nodiscard]] bool sound() const { return sound_; }
  /// On return the entries survive the end of the process, but not yet a power cut.
  void append(std::string entries);
  /// Makes all that was appended durable. Callers who arrive together share one sync.
  void sync();

  /// These do nothing unless a journal is held. `set_aside` gives its new path.
  void remove();
  std::string set_aside();

 private:
  void demand_sound() const;
  void let_go();

  std::string directory_;
  std::string path_;
  JournalSeal seal_;
  const SupervisedStorage* mirror_;
  Descriptor file_;
  std::size_t size_ = 0;
  std::atomic<bool> sound_ = false;
  std::atomic<std::uint64_t> appended_ = 0;  // A count of calls.

  std::mutex syncing_;  // Guards `synced_`.
  std::uint64_t synced_ = 0;
};

}  // namespace loam::backend
