#include "server/worker/run/attempt.h"

#include <optional>
#include <utility>

namespace loam::server::worker {

Attempt::Attempt(Store& store, Lease lease, Clock::time_point asked_at, const Machine& its_machine,
                 const Cancellation& shutdown)
    : machine(its_machine),
      secrets(machine.passed_secrets()),
      log(secrets),
      tenure(store, std::move(lease), asked_at, machine.options(), shutdown, log) {}

void Attempt::announce(Step step) {
  tenure.write([&](Transaction& tx) { set_step(tx, tenure.lease(), step); });
}

int Attempt::execute(const GuardedCommand& command, const LineSplitter::Sink& output) {
  constexpr std::chrono::milliseconds tick{50};
  tenure.check();
  const Options& options = machine.options();
  GuardedProcess process(options.program, command, tenure.deadline());
  LineSplitter lines(output);
  std::optional<Clock::time_point> interrupted;
  while (process.read(tick, [&](std::string_view bytes) { lines.add(bytes); })) {
    if (!interrupted && tenure.should_interrupt()) {
      interrupted = Clock::now();
      process.interrupt();
    }
    if (tenure.is_lost() || (interrupted && Clock::now() - *interrupted > options.grace))
      process.kill();
    process.move_deadline(tenure.deadline());
  }
  lines.flush();
  const ExitStatus status = process.wait();
  if (status.succeeded()) return 0;
  tenure.check();
  return status.code != 0 ? status.code : 1;
}

}  // namespace loam::server::worker
