#include "server/worker/worker.h"

#include "cli/command.h"
#include "cli/server_flags.h"

namespace loam::cli {
namespace {

int run_worker(Invocation& invocation) {
  const std::optional<server::StoreOptions> store_options = read_store_options(invocation);
  if (!store_options) return 1;
  std::optional<server::worker::Options> options = read_worker_options(invocation, *store_options);
  if (!options) return 1;
  if (options->workers == 0) {
    refuse_server_flag(invocation, "workers", "With none, this command would have nothing to do.");
    return 1;
  }
  server::Log log([&](std::string_view line) { invocation.terminal.err(line); });
  server::Store store(*store_options);
  server::worker::Worker worker(store, *std::move(options), log);
  invocation.winds_down = true;
  worker.run(invocation.cancellation);
  return 0;
}

}  // namespace

Command worker_command() {
  return {.summary = "Run the previews and revisions of a deployment server",
          .description =
              "Takes previews and revisions from the database that it shares with \"loam serve\", "
              "and runs them until it is stopped. It needs the database's key. On an interrupt it "
              "takes no more, hands back those that are still planning, and lets applies finish.",
          .example = "loam worker -database=postgres://db/loam -key-file=loam.key",
          .flags = combine({store_flags(), worker_flags()}),
          .run = run_worker};
}

}  // namespace loam::cli
