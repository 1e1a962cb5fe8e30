#include "server/server.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <string_view>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/thread.h"
#include "server/api/api.h"
#include "server/service/upkeep.h"
#include "server/store/tables.h"
#include "server/worker/worker.h"

namespace loam::server {
namespace {

/// Calls `task` until it is cancelled, with a pause after each time. A failure, such as that of a
/// database that is restarting, only waits for the next time.
void repeat_task(std::string_view name, std::chrono::seconds pause, const Cancellation& stop,
                 Log& log, const std::function<void()>& task) {
  do {
    try {
      task();
    } catch (const std::exception& error) {
      log.error("task.failed", {{"task", name}, {"error", error.what()}});
    }
  } while (stop.sleep_for(pause));
}

/// Cancels when it is destroyed, also by an exception, so that what is destroyed next can end.
struct CancelAtExit {
  Cancellation& cancellation;
  ~CancelAtExit() { cancellation.request(); }
};

}  // namespace

bool make_first_token(Store& store, const std::string& path) {
  return store.write([&](Transaction& tx) {
    const std::vector<Token> tokens = list<Token>(tx, {});
    if (std::ranges::count(tokens, Role::admin, &Token::role) != 0) return false;
    const bool is_name_taken = find<Token>(tx, "tokens/admin").has_value();
    const api::IssuedToken issued =
        api::create_token(tx, "server", is_name_taken ? "" : "admin",
                          {.role = Role::admin, .description = "Made at a start with no admin."});
    // Before the commit: a file without a token is replaced next time, but not the reverse.
    replace_file(path, issued.secret + '\n', 0600, Durability::synced);
    return true;
  });
}

void serve(Store& store, os::BoundSocket socket, const ServerOptions& options, Log& log,
           const Cancellation& stop, const std::function<void()>& listening) {
  using std::chrono::seconds;
  worker::Worker worker(store, options.worker, log);
  forge::Forges forges(store, options.policy, options.forge, log);
  const auto receive = [&](std::string_view kind, const net::Fields& headers,
                           std::string_view body) { return forges.receive(kind, headers, body); };
  api::Metrics metrics;
  Cancellation closing;
  api::Api api({store, options.policy, receive, metrics, stop, closing, options.forge.public_url,
                !options.listener.certificate.empty()},
               options.requests_per_second, log);
  const http::Listener listener(std::move(socket), options.listener,
                                [&](const http::Request& request) { return api.receive(request); });
  listening();

  const Thread drift([&] {
    repeat_task("drift", seconds(2), closing, log, [&] {
      if (!stop.requested()) start_drift_checks(store, options.policy);
    });
  });
  const Thread expiry(
      [&] { repeat_task("expiry", seconds(300), closing, log, [&] { remove_expired(store); }); });
  const Thread chores([&] { forges.run(closing); });
  const CancelAtExit close{closing};
  const Cancellation::Subscription farewell(stop, [&] { log.info("server.stopping"); });
  worker.run(stop);
  while (stop.sleep_for(std::chrono::hours(1))) {
  }
}

}  // namespace loam::server
