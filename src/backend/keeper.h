#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "backend/backend.h"
#include "backend/journal_file.h"
#include "backend/journal_format.h"

namespace loam::backend {

/// Orders the writes of journal, backup and state, so that a crash between any two loses nothing.
/// Failed I/O throws. `intend` and `record` may run on many threads, and `store_snapshot` on one
/// beside them; the rest only when those have ended.
class Keeper {
 public:
  /// `backup` is a path, or empty for none.
  Keeper(Storage& storage, JournalFile& journal, JournalOwner owner, std::string backup,
         encryption::Cipher cipher)
      : storage_(storage),
        journal_(journal),
        owner_(std::move(owner)),
        backup_(std::move(backup)),
        cipher_(std::move(cipher)) {}

  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() {
    if (holds_only_old_names_) journal_.remove();
  }

  /// Says what was read, which spares fetching a remote state again.
  void note_stored(std::string_view bytes);
  /// Carries on the journal of a run that crashed. A torn state is not worth a backup.
  void resume(Ledger ledger, bool torn);
  /// Starts the journal of an apply.
  void start(const state::State& state);

  void intend(const state::Intent& intent);
  void record(const address::Instance& address, const address::ProviderConfig& provider,
              const state::Instance& instance, const state::Intent* finished);
  /// For a state that the journal's entries add up to.
  void store_snapshot(const state::State& state);

  /// Stores a state in format 4. Whether or not that throws, `holds_copy` then tells if the journal
  /// has it.
  void store(const std::string& bytes, std::uint64_t serial);
  [[nodiscard]] bool holds_copy() const { return holds_copy_; }
  [[nodiscard]] const std::set<address::Instance>& touched() const { return ledger_.touched; }
  /// Why no backup could be made, where the work of an apply had to be stored anyway.
  [[nodiscard]] const std::string& backup_problem() const { return backup_problem_; }

  /// Removes the journal, and gives the operations that never had a result. If there are any, a
  /// journal with only their names stays, in case this run ends before it can show them. Those of
  /// its own apply stay for the next run too.
  std::set<std::string> finish();

 private:
  void look_at_stored();
  void back_up();
  bool keep_copy(const std::string& bytes, const std::string& storing);

  Storage& storage_;
  JournalFile& journal_;
  JournalOwner owner_;
  std::string backup_;
  encryption::Cipher cipher_;
  std::string backup_problem_;
  std::optional<std::string> original_;  // What was stored at first; emptied by the backup.
  std::string noted_hash_;
  bool started_ = false;
  bool applying_ = false;
  bool holds_only_old_names_ = false;
  bool holds_copy_ = false;

  std::mutex mutex_;  // Guards `ledger_` and appending to the journal.
  Ledger ledger_;
};

}  // namespace loam::backend
