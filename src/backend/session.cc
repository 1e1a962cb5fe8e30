#include "backend/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "backend/keeper.h"
#include "backend/notices.h"
#include "backend/old_format.h"
#include "backend/paths.h"
#include "backend/sealed_state.h"
#include "backend/snapshots.h"
#include "backend/supervised.h"
#include "base/hash.h"
#include "base/os/files.h"
#include "state/format.h"

namespace loam::backend {

class Session::Implementation {
 public:
  Implementation(const Selection& selection, SessionOptions options)
      : selection_(selection),
        options_(std::move(options)),
        storage_(selection.backend->storage(selection.workspace)),
        lock_(*storage_, options_.lock),
        name_(storage_->name()),
        supervised_(SupervisedStorage::of(*storage_)),
        journal_(selection.directory, name_, selection.cipher, supervised_) {}

  bool open(Diagnostics& diagnostics) {
    const bool locks = options_.access != Access::read && options_.lock.enabled;
    const auto is_from_crash = [this](const std::string& id) { return crashed_lock_id() == id; };
    if (locks && !lock_.acquire(options_.operation, is_from_crash, diagnostics)) return false;
    keeper_.emplace(*storage_, journal_,
                    JournalOwner{selection_.type, selection_.workspace, name_, lock_.id()},
                    backup_path(), selection_.cipher);

    // Without the lock, a first try can meet a write that began after it looked for a journal.
    Diagnostics first_try;
    if (!may_write() && storage_->is_local() && load_stored(first_try)) {
      diagnostics.append(std::move(first_try));
    } else if (!load_stored(diagnostics)) {
      return false;
    }
    old_format_.note(state_);
    if (supervised_ != nullptr && !may_write()) supervised_->report_version(state_);
    if (options_.access == Access::recover) report_result();
    const std::string input = storage_->files().input;
    if (input.empty()) {
      warn_if_only_backup_is_left(diagnostics);
      return true;
    }
    const bool loaded = load(read_file_if_present(input).value_or(""), input, diagnostics);
    differs_from_stored_ = true;
    return loaded;
  }

  [[nodiscard]] const state::State& state() const { return state_; }
  [[nodiscard]] bool has_state() const { return has_state_; }
  [[nodiscard]] const Replay* unreplayed() const { return unreplayed_ ? &*unreplayed_ : nullptr; }

  void set_journal_aside(Diagnostics& diagnostics) {
    if (!unreplayed_) return;
    warn_of_journal_set_aside(journal_.set_aside(), unreplayed_->damaged, diagnostics);
    unreplayed_.reset();
  }

  void begin(const state::State& state) {
    if (!may_write() || unreplayed_)
      throw std::logic_error("the state was not opened for an apply");
    start_ = state;
    stamp(start_);
  }

  void intend(const state::Intent& intent) {
    start_journal();
    keeper_->intend(intent);
  }

  void record(const address::Instance& address, const address::ProviderConfig& provider,
              const state::Instance& instance, const state::Intent* finished) {
    start_journal();
    keeper_->record(address, provider, instance, finished);
    snapshots_->note(address, provider, instance);
  }

  bool commit(state::State next, Diagnostics& diagnostics) {
    stamp(next);
    const bool applied = snapshots_.has_value();
    if (applied) next.serial = snapshots_->stop();
    snapshots_.reset();
    const auto touched =
        supervised_ != nullptr ? keeper_->touched() : std::set<address::Instance>();
    const bool changed =
        !has_state_ || next.serial != state_.serial || !state::same_content(next, state_);
    // Services refuse other bytes under the same serial.
    if (changed || (differs_from_stored_ && !storage_->is_local())) ++next.serial;
    if (changed || differs_from_stored_) {
      if (!store(std::move(next), applied, diagnostics)) return false;
    } else if (!unreplayed_) {
      name_in_flight(keeper_->finish(), diagnostics);
    }
    if (supervised_ != nullptr) supervised_->report_touched(touched);
    report_result();
    return true;
  }

  /// `rescue` is for a state that holds the work of providers, which cannot be done again.
  bool store(state::State next, bool rescue, Diagnostics& diagnostics) {
    if (!may_write()) throw std::logic_error("the state was not opened for writing");
    const std::string bytes = state::write_state(next);
    try {
      set_journal_aside(diagnostics);
      old_format_.keep_copy(*storage_, selection_);
      keeper_->store(bytes, next.serial);
    } catch (const std::runtime_error& error) {
      diagnostics.error("state-not-saved"_code, "Failed to save state")
          .because(failure_sentence(error))
          .fix(rescue ? write_rescue_copy(bytes) : "Mend that and run the command again.");
      return false;
    }
    old_format_.report(diagnostics);
    if (!keeper_->backup_problem().empty()) {
      diagnostics.warning("backup-failed"_code, "Failed to back up the previous state")
          .because(fmt::format("Loam {}. The new state was saved.", keeper_->backup_problem()));
    }
    name_in_flight(keeper_->finish(), diagnostics);
    if (std::exchange(read_by_fallback_, false)) {
      review_earlier_copies(selection_.cipher, selection_.directory, storage_->files().state,
                            diagnostics);
    }
    state_ = std::move(next);
    has_state_ = true;
    differs_from_stored_ = false;
    return true;
  }

 private:
  /// A state that was emptied or deleted looks like a first run, which creates everything again.
  void warn_if_only_backup_is_left(Diagnostics& diagnostics) const {
    if (has_state_ || (options_.access != Access::plan && options_.access != Access::write)) return;
    const Storage::Files files = storage_->files();
    if (files.backup != files.state + ".backup") return;
    const auto backup = os::file_status(files.backup);
    if (!backup || backup->size == 0) return;
    diagnostics.warning("state-lost"_code, "The state is gone, but its backup is not")
        .because(fmt::format("{0} is empty or missing, so Loam knows of no objects. {0}.backup "
                             "shows that there was a state before.",
                             name_))
        .fix("Restore the state before you apply. To start afresh, delete the backup.");
  }

  void name_in_flight(const std::set<std::string>& intents, Diagnostics& diagnostics) const {
    warn_of_operations_in_flight(intents, diagnostics);
    if (supervised_ != nullptr) supervised_->report_in_flight(intents);
  }

  void report_result() const {
    if (supervised_ != nullptr) supervised_->report_result(state_);
  }

  /// A plan without the lock is how people ask for a run that writes nothing.
  [[nodiscard]] bool may_write() const {
    return options_.access != Access::read &&
           (options_.access != Access::plan || options_.lock.enabled);
  }

  [[nodiscard]] std::string backup_path() const {
    const Storage::Files files = storage_->files();
    const bool chosen = !files.backup.empty() && files.backup != files.state + ".backup";
    if (!options_.dated_backup || chosen || files.state.empty()) return files.backup;
    return dated_path(files.state, "backup");
  }

  bool load(std::string bytes, const std::string& name, Diagnostics& diagnostics) {
    has_state_ = !bytes.empty();
    auto opened = decrypt_state(selection_.cipher, std::move(bytes), name, diagnostics);
    if (!opened) return false;
    differs_from_stored_ = opened->by_fallback;
    read_by_fallback_ = read_by_fallback_ || opened->by_fallback;
    auto read = state::read_state(std::move(opened->plain), name, diagnostics);
    if (!read) return false;
    state_ = *std::move(read);
    return true;
  }

  bool load_stored(Diagnostics& diagnostics) {
    const auto found = may_write() ? journal_.adopt() : journal_.peek();
    return found ? load_beside(*found, diagnostics) : load(read_stored(), name_, diagnostics);
  }

  std::string read_stored() {
    std::string bytes = storage_->read();
    if (may_write()) keeper_->note_stored(bytes);
    return bytes;
  }

  Expected<Replay> replay_of(const JournalFile::Found& found) const {
    const Expected<std::string> entries = journal_.entries(found);
    return entries ? read_journal(*entries) : entries.error();
  }

  [[nodiscard]] std::string crashed_lock_id() const {
    const auto found = journal_.peek();
    if (!found || found->live) return {};
    const auto replay = replay_of(*found);
    return replay ? replay->lock_id : "";
  }

  /// Reads the state where there is a journal too.
  bool load_beside(const JournalFile::Found& found, Diagnostics& diagnostics) {
    const std::string bytes = read_stored();
    auto replay = replay_of(found);
    const bool known = replay && replay->ledger.known_hashes.contains(content_hash(bytes));
    Diagnostics problems;
    const bool whole = load(bytes, name_, problems);
    const std::string_view code = whole ? "" : problems.begin()->code.c_str();
    const bool damaged = code == state::damaged_code.name ||
                         (code == undecryptable_code.name && may_be_torn(bytes, found.bytes));
    // A running apply may have begun a write since its journal was read.
    const bool torn = damaged && storage_->is_local() && replay && replay->state &&
                      (replay->storing || found.live);
    if (!whole && !torn) {
      diagnostics.append(std::move(problems));
      return false;
    }
    if (found.live) {
      if (torn) assume(*replay);
      return true;
    }
    if (!replay) {
      return hold_back({}, "it cannot be read: " + replay.error().message, diagnostics);
    }
    if (!replay->state && !replay->damaged) {
      if (may_write()) keeper_->resume(replay->ledger, false);
      name_in_flight(may_write() ? keeper_->finish() : replay->ledger.in_flight, diagnostics);
      return true;
    }
    if (!replay->state) return hold_back(*std::move(replay), "it is damaged", diagnostics);
    if (!known && !torn) {
      return hold_back(*std::move(replay), "something else has written the state since",
                       diagnostics);
    }
    return catch_up(*std::move(replay), torn, diagnostics);
  }

  bool hold_back(Replay replay, const std::string& cause, Diagnostics& diagnostics) {
    const Access access = options_.access;
    if (access != Access::recover && access != Access::replace) {
      const Severity severity = access == Access::write ? Severity::error : Severity::warning;
      report_unfit_journal(name_, cause, severity, diagnostics);
    }
    name_in_flight(replay.ledger.in_flight, diagnostics);
    unreplayed_ = std::move(replay);
    return access != Access::write;
  }

  /// Takes the journal's state for the current one, in memory.
  void assume(const Replay& replay) {
    const std::uint64_t serial =
        std::max({state_.serial, replay.last_serial, replay.state->serial});
    state_ = *replay.state;
    state_.serial = serial + 1;
    has_state_ = true;
  }

  bool catch_up(Replay replay, bool torn, Diagnostics& diagnostics) {
    const bool behind = torn || !state::same_content(state_, *replay.state);
    if (!may_write() || options_.access == Access::replace) {
      const bool included = torn || options_.access == Access::plan;
      if (behind && included) assume(replay);
      if (behind && !may_write()) warn_of_pending_journal(name_, included, diagnostics);
      name_in_flight(replay.ledger.in_flight, diagnostics);
      unreplayed_ = std::move(replay);
      return true;
    }
    if (replay.damaged) {
      const std::string copy = dated_path(journal_.path(), "aside");
      replace_file(copy, read_file(journal_.path()), 0600);
      warn_of_journal_set_aside(copy, true, diagnostics);
    }
    keeper_->resume(std::move(replay.ledger), torn);
    if (!behind) {
      name_in_flight(keeper_->finish(), diagnostics);
      return true;
    }
    assume(replay);
    if (!store(state_, false, diagnostics)) return false;
    warn_of_recovery(name_, torn, diagnostics);
    return true;
  }

  /// Gives `next` the stored lineage and serial, and hints for the providers that it uses.
  void stamp(state::State& next) {
    if (lineage_.empty()) lineage_ = random_uuid();
    next.lineage = state_.lineage.empty() ? lineage_ : state_.lineage;
    next.serial = state_.serial;
    next.provider_versions.clear();
    for (const auto& [place, resource] : next.resources) {
      for (const auto* versions : {&options_.provider_versions, &state_.provider_versions}) {
        const auto found = versions->find(resource.provider.provider);
        if (found != versions->end()) next.provider_versions.insert(*found);
      }
    }
  }

  /// Waits for the first change, so that an apply with nothing to do writes nothing.
  void start_journal() {
    const std::lock_guard lock(starting_);
    if (snapshots_) return;
    old_format_.keep_copy(*storage_, selection_);
    keeper_->start(start_);
    snapshots_.emplace(std::move(start_),
                       std::max(options_.snapshot_interval, storage_->snapshot_interval()),
                       [this](const state::State& snapshot) { keeper_->store_snapshot(snapshot); });
  }

  /// Gives the advice for the error.
  std::string write_rescue_copy(const std::string& bytes) {
    const std::string path = selection_.directory + "/errored.tfstate";
    try {
      const std::string stored = selection_.cipher.seal(bytes);
      if (const auto earlier = read_file_if_present(path)) {
        replace_file(dated_path(path, "backup"), seal_if_plain(selection_.cipher, *earlier), 0600,
                     Durability::synced);
      }
      replace_file(path, stored, 0600, Durability::synced);
      return "The new state is in errored.tfstate. Mend that, and before any other apply finish "
             "the job with:\n\n  loam state push errored.tfstate\n\nIf another run may have "
             "written the state meanwhile, run \"loam recover\" in this folder instead: it keeps "
             "that run's work too.";
    } catch (const std::runtime_error&) {
      return fmt::format(
          "errored.tfstate could not be written either. Mend that and run \"loam recover\"{}",
          keeper_->holds_copy() ? ": the journal in .loam holds the whole new state."
                                : ", which stores what the journal in .loam holds and names the "
                                  "operations that it has no result for.");
    }
  }

  Selection selection_;
  SessionOptions options_;
  std::unique_ptr<Storage> storage_;
  StateLock lock_;
  std::string name_;
  const SupervisedStorage* supervised_;  // `storage_`, or null.
  JournalFile journal_;
  std::optional<Keeper> keeper_;
  OldFormat old_format_;

  state::State state_;
  bool has_state_ = false;
  bool differs_from_stored_ = false;  // `state_` was read from another file, or by a fallback.
  bool read_by_fallback_ = false;
  std::string lineage_;  // For a state that has none yet.
  std::optional<Replay> unreplayed_;

  std::mutex starting_;  // Guards the start of the journal and the snapshots.
  state::State start_;
  std::optional<Snapshots> snapshots_;
};

Session::Session(std::unique_ptr<Implementation> implementation)
    : self_(std::move(implementation)) {}

Session::~Session() = default;

std::unique_ptr<Session> Session::open(const Selection& selection, SessionOptions options,
                                       Diagnostics& diagnostics) {
  if (!check_workspace_fits(selection, diagnostics)) return nullptr;
  try {
    auto self = std::make_unique<Implementation>(selection, std::move(options));
    if (self->open(diagnostics)) return std::unique_ptr<Session>(new Session(std::move(self)));
  } catch (const std::runtime_error& error) {
    report_unreadable_state(error, diagnostics);
  }
  return nullptr;
}

const state::State& Session::state() const { return self_->state(); }

bool Session::has_state() const { return self_->has_state(); }

void Session::begin(const state::State& state) { self_->begin(state); }

void Session::intend(const state::Intent& intent) { self_->intend(intent); }

void Session::record(const address::Instance& address, const address::ProviderConfig& provider,
                     const state::Instance& instance, const state::Intent* finished) {
  self_->record(address, provider, instance, finished);
}

bool Session::commit(state::State next, Diagnostics& diagnostics) {
  return self_->commit(std::move(next), diagnostics);
}

bool Session::overwrite(state::State next, Diagnostics& diagnostics) {
  if (next.lineage.empty()) next.lineage = random_uuid();
  return self_->store(std::move(next), false, diagnostics);
}

const Replay* Session::unreplayed() const { return self_->unreplayed(); }

void Session::set_journal_aside(Diagnostics& diagnostics) { self_->set_journal_aside(diagnostics); }

}  // namespace loam::backend
