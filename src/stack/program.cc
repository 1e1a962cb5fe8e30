#include "stack/program.h"

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "base/os/streams.h"
#include "base/thread.h"

namespace loam::stack {
namespace {

void relay_output(const Descriptor& pipe, const std::function<void(std::string_view)>& sink) {
  std::array<char, 16384> buffer{};
  std::string pending;
  for (;;) {
    const std::optional<std::string_view> piece = os::read_some(pipe.get(), buffer);
    if (!piece) continue;
    if (piece->empty()) break;
    const std::size_t whole = piece->rfind('\n') + 1;
    pending += piece->substr(0, whole);
    if (whole != 0) sink(std::exchange(pending, {}));
    pending += piece->substr(whole);
  }
  if (!pending.empty()) sink(pending);
}

}  // namespace

ExitStatus run_program(ProcessOptions options, const render::Streams& streams,
                       const Cancellation& cancellation) {
  options.own_group = true;
  Process process(options);
  const Cancellation::Subscription stop(cancellation, [&] { process.kill(); });
  {
    const Thread errors([&] { relay_output(process.errors(), streams.err); });
    relay_output(process.output(), streams.out);
  }
  return process.wait();
}

}  // namespace loam::stack
