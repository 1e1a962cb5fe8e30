#include "backend/keeper.h"

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <utility>

#include "base/os/files.h"
#include "base/thread.h"
#include "state/format.h"

namespace loam::backend {
namespace {

/// Two steps that each go through a state of this size. A small one is not worth a thread.
void side_by_side(std::size_t size, const std::function<void()>& first,
                  const std::function<void()>& second) {
  if (size < std::size_t{256} << 10) {
    first();
    second();
    return;
  }
  parallel_for(2, [&](std::size_t index) { (index == 0 ? first : second)(); });
}

}  // namespace

void Keeper::note_stored(std::string_view bytes) {
  // A local state is read again for its backup, rather than held in memory through the plan.
  if (!storage_.is_local()) noted_hash_ = content_hash(bytes);
}

void Keeper::look_at_stored() {
  if (original_) return;
  original_ = noted_hash_.empty() ? storage_.read() : "";
  ledger_.known_hashes.insert(noted_hash_.empty() ? content_hash(*original_)
                                                  : std::exchange(noted_hash_, {}));
}

void Keeper::resume(Ledger ledger, bool torn) {
  ledger_ = std::move(ledger);
  look_at_stored();
  if (torn) original_->clear();
  started_ = true;
}

void Keeper::start(const state::State& state) {
  look_at_stored();
  journal_.start(journal_opening(owner_, ledger_, state::write_state(state)));
  started_ = applying_ = true;
  holds_only_old_names_ = false;
}

void Keeper::intend(const state::Intent& intent) {
  const std::string text = intent_text(intent);
  std::string entry = intent_entry(text);
  std::unique_lock lock(mutex_);
  journal_.append(std::move(entry));
  lock.unlock();
  journal_.sync();
  lock.lock();
  ledger_.in_flight.insert(text);
}

void Keeper::record(const address::Instance& address, const address::ProviderConfig& provider,
                    const state::Instance& instance, const state::Intent* finished) {
  const std::string settled = finished != nullptr ? intent_text(*finished) : "";
  std::string entry = result_entry(address, provider, instance, settled);
  const std::lock_guard lock(mutex_);
  ledger_.in_flight.erase(settled);
  ledger_.touched.insert(address);
  journal_.append(std::move(entry));
}

void Keeper::back_up() {
  if (backup_.empty() || original_->empty()) return;
  // The backup holds the same secrets, so it is as private as the state.
  const auto state = os::file_status(storage_.files().state);
  try {
    if (cipher_.is_configured()) {
      // It must not stay in the clear, or under a key that is being retired.
      encryption::Cipher::Opened old = cipher_.open(*original_);
      if (old.by_fallback) original_ = cipher_.seal(std::move(old.plain));
    }
    replace_file(backup_, *original_, state ? state->permissions & 0666 : 0600);
  } catch (const std::runtime_error& error) {
    if (!started_) throw;
    backup_problem_ = error.what();
  }
  std::string().swap(*original_);
}

void Keeper::store_snapshot(const state::State& state) {
  const std::string bytes = cipher_.seal(state::write_state(state));
  const std::string hash = content_hash(bytes);
  back_up();
  std::unique_lock lock(mutex_);
  ledger_.known_hashes.insert(hash);
  journal_.append(storing_entry(hash, state.serial));
  lock.unlock();
  journal_.sync();
  storage_.write(bytes);
  lock.lock();
  journal_.append(stored_entry());
}

bool Keeper::keep_copy(const std::string& bytes, const std::string& storing) {
  // If appending fails, a new journal may still fit: it is smaller.
  for (const bool append : {true, false}) {
    if (append && !journal_.sound()) continue;
    try {
      if (append) {
        journal_.append(state_entry(bytes) + storing);
        journal_.sync();
      } else {
        journal_.start(journal_opening(owner_, ledger_, bytes) + storing);
      }
      return true;
    } catch (const std::runtime_error&) {
      continue;
    }
  }
  return false;
}

void Keeper::store(const std::string& bytes, std::uint64_t serial) {
  holds_copy_ = holds_only_old_names_ = false;
  const std::string sealed = cipher_.encrypts() ? cipher_.seal(bytes) : "";
  const std::string_view stored = cipher_.encrypts() ? sealed : bytes;
  std::string storing;
  side_by_side(
      bytes.size(), [&] { look_at_stored(); },
      [&] { storing = storing_entry(content_hash(stored), serial); });
  try {
    // Without a copy the write still goes ahead, as it may be the only record of an apply.
    side_by_side(
        bytes.size(), [&] { back_up(); }, [&] { holds_copy_ = keep_copy(bytes, storing); });
    storage_.write(stored);
  } catch (const std::runtime_error&) {
    // A command that only edits the state, and reports failure, must not take effect later.
    // Only a local file can be torn, and then needs the copy.
    if (!started_ &&
        (!storage_.is_local() || ledger_.known_hashes.contains(content_hash(storage_.read())))) {
      holds_copy_ = false;
      journal_.remove();
    }
    throw;
  }
}

std::set<std::string> Keeper::finish() {
  bool named = false;
  try {
    named = !ledger_.in_flight.empty();
    if (named) journal_.start_closed(journal_opening(owner_, {.in_flight = ledger_.in_flight}, {}));
  } catch (const std::runtime_error&) {
    named = false;
  }
  if (!named) journal_.remove();
  holds_only_old_names_ = named && !applying_;
  started_ = applying_ = false;
  original_.reset();
  backup_problem_.clear();
  return std::exchange(ledger_, {}).in_flight;
}

}  // namespace loam::backend
