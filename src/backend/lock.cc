#include "backend/lock.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "backend/notices.h"
#include "base/clock.h"
#include "base/strings.h"
#include "net/instant.h"
#include "net/url.h"

namespace loam::backend {
namespace {

/// Another machine wrote it, so it may hold escape sequences.
std::string lock_field(const std::string& text) {
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  return std::ranges::any_of(text, is_control) ? quote(text) : text;
}

std::string describe_age(std::chrono::seconds age) {
  const std::int64_t seconds = std::max<std::int64_t>(age.count(), 0);
  if (seconds < 60) return fmt::format("{}s", seconds);
  if (seconds < 3600) return fmt::format("{}m{}s", seconds / 60, seconds % 60);
  if (seconds < 86'400) return fmt::format("{}h{}m", seconds / 3600, seconds / 60 % 60);
  return fmt::format("{}d{}h", seconds / 86'400, seconds / 3600 % 24);
}

std::string describe_holder(const std::string& name, const LockInfo& holder) {
  std::string lines;
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) lines += fmt::format("\n  {:<10} {}", label, lock_field(value));
  };
  add("ID:", holder.id);
  add("Path:", holder.path);
  add("Operation:", holder.operation);
  add("Who:", holder.who);
  add("Version:", holder.version);
  add("Created:", holder.created);
  if (const auto created = net::parse_instant(holder.created)) {
    add("Held for:", describe_age(net::present_instant() - *created));
  }
  add("Info:", holder.info);
  return fmt::format("Another run has locked {}.{}{}", name,
                     lines.empty() ? "" : "\n\nLock Info:", lines);
}

/// An id that a shell would take for more than one word is not put into a command to paste.
std::string unlock_command(const std::string& id) {
  const bool plain = net::percent_encode(id, "/:") == id;
  return fmt::format("\n\n  loam force-unlock {}", plain ? id : "ID");
}

/// Gives the holder if the wait ends without the lock.
std::optional<LockInfo> wait_for_lock(Storage& storage, LockInfo& info,
                                      const LockOptions& options) {
  using std::chrono::milliseconds;
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  const Cancellation never;
  const Cancellation& cancellation =
      options.cancellation != nullptr ? *options.cancellation : never;
  auto holder = storage.try_lock(info);
  if (holder && options.timeout.count() > 0 && options.on_wait) options.on_wait();
  const milliseconds longest(storage.is_local() ? 1000 : 4000);
  for (milliseconds pause = longest / 50; holder; pause = std::min(2 * pause, longest)) {
    const auto left = options.timeout - std::chrono::floor<milliseconds>(Clock::now() - start);
    if (left.count() <= 0 || !cancellation.sleep_for(std::min(pause, left))) break;
    info.created = current_timestamp();
    holder = storage.try_lock(info);
  }
  return holder;
}

}  // namespace

bool StateLock::acquire(const std::string& operation, const CrashTest& is_from_crash,
                        Diagnostics& diagnostics) {
  constexpr const char* summary = "Error acquiring the state lock";
  LockInfo info = new_lock_info(operation, storage_.name());
  try {
    const auto holder = wait_for_lock(storage_, info, options_);
    if (!holder) {
      id_ = info.id;
      return true;
    }
    std::string advice = "Try again when that run has ended, or wait for it with -lock-timeout=5m.";
    if (!storage_.is_local() && !holder->id.empty()) {
      advice = is_from_crash(holder->id)
                   ? "A run in this folder took that lock and did not finish. Release it, and the "
                     "next command recovers that run's work from its journal:"
                   : advice + " Only if you are sure that it is gone, release its lock:";
      advice += unlock_command(holder->id);
    }
    diagnostics.error("state-locked"_code, summary)
        .because(describe_holder(storage_.name(), *holder))
        .fix(std::move(advice));
  } catch (const std::runtime_error& error) {
    std::string advice = "Check that the state's place exists and that you may write there.";
    if (!storage_.is_local()) {
      advice += " If the next run meets a lock of this ID, it is this run's; release it:" +
                unlock_command(info.id);
    }
    diagnostics.error("state-lock-failed"_code, summary)
        .because(failure_sentence(error))
        .fix(std::move(advice));
  }
  return false;
}

StateLock::~StateLock() {
  if (id_.empty()) return;
  try {
    storage_.unlock();
  } catch (const std::runtime_error& error) {
    Diagnostics problem;
    problem.error("state-not-unlocked"_code, "Error releasing the state lock")
        .because(failure_sentence(error))
        .fix("If this run's lock is still there, release it:" + unlock_command(id_));
    if (options_.on_stuck) options_.on_stuck(std::move(problem));
  }
}

}  // namespace loam::backend
