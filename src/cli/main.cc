#include <algorithm>
#include <chrono>
#include <cstdio>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/guard.h"
#include "base/memory.h"
#include "base/os/program.h"
#include "base/os/streams.h"
#include "base/thread.h"
#include "cli/dispatch.h"
#include "server/worker/plans/digest.h"

namespace {

namespace os = loam::os;

/// After this, the system ends a Loam that cannot even say goodbye, as its output is not being
/// read.
constexpr std::chrono::seconds time_to_abandon{3};

/// Nothing can be unwound safely without memory. Providers end with this process, and the journal
/// has all finished work.
[[noreturn]] void end_for_lack_of_memory() {
  std::fputs(
      "\nError: Out of memory\n\nFix: Give Loam more memory, or look for a count, for_each or "
      "expression that is far larger than meant.\n",
      stderr);
  os::exit_now(1);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2 && argv[1] == loam::guard_argument) return loam::run_guard();
  loam::grow_heaps_in_large_steps();
  std::set_new_handler(end_for_lack_of_memory);
  os::reserve_standard_streams();
  if (argc == 2 && argv[1] == loam::server::worker::digest_argument)
    return loam::server::worker::run_digest();
  os::hold_stop_signals();
  const std::optional<std::string> directory = os::working_directory();
  if (!directory) {
    std::perror("Error: cannot find the working directory");
    return 1;
  }
  loam::cli::Invocation invocation(loam::file_name(argc > 0 ? argv[0] : "loam"), *directory,
                                   loam::os::process_environment(), {});

  // Threads leave by `exit_now`: freeing what a large run has built would only cost time.
  const loam::Thread command([&] {
    os::exit_now(loam::cli::dispatch(invocation, {argv + std::min(argc, 1), argv + argc}));
  });
  os::await_stop_signal();
  // Asking can block on a provider that hangs, which is just when a second signal comes.
  const loam::Thread stopping([&] {
    if (!invocation.interrupt()) os::exit_now(1);
  });
  os::await_stop_signal();
  os::end_after(time_to_abandon);
  invocation.abandon();
  os::exit_now(1);
}
