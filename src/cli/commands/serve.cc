#include <fmt/core.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "base/file.h"
#include "cli/command.h"
#include "cli/forge_flags.h"
#include "cli/server_flags.h"
#include "server/server.h"

namespace loam::cli {
namespace {

std::nullopt_t refuse_to_listen(Invocation& invocation, std::string cause, std::string fix) {
  invocation.diagnostics.error("cannot-listen"_code, "Cannot listen as asked")
      .because(std::move(cause))
      .fix(std::move(fix));
  return std::nullopt;
}

std::optional<os::BoundSocket> bind_server_socket(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.has("tls-cert") != arguments.has("tls-key")) {
    return refuse_to_listen(invocation, "TLS needs a certificate and its key.",
                            "Give both -tls-cert and -tls-key.");
  }
  try {
    auto socket = os::bind_socket(arguments.text("listen", "127.0.0.1:8420"));
    if (socket.is_loopback || arguments.has("tls-cert") || arguments.on("allow-plain-http")) {
      return socket;
    }
    return refuse_to_listen(
        invocation, "Off loopback, plain HTTP would show tokens and states to the network.",
        "Give -tls-cert and -tls-key, or -allow-plain-http if a proxy in front ends TLS.");
  } catch (const std::invalid_argument& error) {
    return refuse_to_listen(invocation, error.what(), "Give -listen as in 127.0.0.1:8420.");
  } catch (const std::system_error& error) {
    return refuse_to_listen(invocation, fmt::format("Loam {}.", error.what()),
                            "Stop what uses that port, or choose another address with -listen.");
  }
}

bool read_listener_options(Invocation& invocation, server::ServerOptions& options) {
  const Arguments& arguments = invocation.arguments;
  for (const auto& [flag, pem] : {std::pair("tls-cert", &options.listener.certificate),
                                  std::pair("tls-key", &options.listener.private_key)}) {
    if (!arguments.has(flag)) continue;
    *pem = read_file(invocation.path(arguments.text(flag)));
    if (pem->find("-----BEGIN") != std::string::npos) continue;
    refuse_server_flag(invocation, flag, "The file is not PEM.");
    return false;
  }
  if (arguments.has("tls-key")) {
    options.worker.hidden_paths.push_back(invocation.path(arguments.text("tls-key")));
  }
  options.requests_per_second = arguments.count("rate-limit", options.requests_per_second);
  if (options.requests_per_second < 0) {
    refuse_server_flag(invocation, "rate-limit", "It cannot be negative.");
    return false;
  }
  return true;
}

std::optional<server::ServerOptions> read_server_options(Invocation& invocation,
                                                         const server::StoreOptions& store) {
  auto worker = read_worker_options(invocation, store);
  auto forge = read_forge_options(invocation);
  if (!worker || !forge) return std::nullopt;
  hide_forge_secrets(invocation, *worker);
  server::ServerOptions options{.policy = {invocation.arguments.all("allow-repository")},
                                .worker = std::move(*worker),
                                .forge = std::move(*forge)};
  if (!read_listener_options(invocation, options)) return std::nullopt;
  return options;
}

int run_serve(Invocation& invocation) {
  const auto store_options = read_store_options(invocation);
  const auto options =
      store_options ? read_server_options(invocation, *store_options) : std::nullopt;
  auto socket = options ? bind_server_socket(invocation) : std::nullopt;
  if (!socket) return 1;
  const std::string scheme = options->listener.certificate.empty() ? "http://" : "https://";
  const std::string url = scheme + socket->authority;
  const std::string address = scheme + socket->local_authority + '\n';
  const std::string address_file = store_options->data_directory + "/address";

  server::Store store(*store_options);
  const std::string token_file = store_options->data_directory + "/admin-token";
  if (server::make_first_token(store, token_file)) {
    invocation.terminal.out(fmt::format("Made an admin token, and wrote it to {}\n", token_file));
  }
  server::Log log([&](std::string_view line) { invocation.terminal.err(line); });
  invocation.winds_down = true;
  server::serve(store, std::move(*socket), *options, log, invocation.cancellation, [&] {
    replace_file(address_file, address);
    log.info("server.started", {{"url", url}});
    invocation.terminal.out(fmt::format("Listening on {}\n", url));
  });
  // Or the commands would send the admin token to whatever takes the port next.
  if (read_file_if_present(address_file) == address) remove_tree(address_file);
  log.info("server.stopped");
  return 0;
}

}  // namespace

Command serve_command() {
  return {
      .summary = "Run the deployment server",
      .description =
          "Serves the REST API, the web interface and the webhooks, and runs previews and "
          "revisions. With no options it listens on 127.0.0.1:8420 and keeps an SQLite database in "
          "its data folder, where the first start also leaves an admin token in the file "
          "admin-token. It logs JSON to standard error. An interrupt stops it gracefully.",
      .example = "loam serve -allow-repository 'github.com/example/*'",
      .flags = combine(
          {{text_flag("listen", "ADDRESS", "Listen on this HOST:PORT. Port 0 picks a free one."),
            text_flag("tls-cert", "FILE", "Serve HTTPS with this PEM certificate and its chain."),
            text_flag("tls-key", "FILE", "The certificate's PEM key."),
            switch_flag("allow-plain-http", "Serve without TLS off loopback, behind a proxy."),
            text_flag("allow-repository", "PATTERN",
                      "Allow these repositories as sources; * stands for any text. May be "
                      "repeated. Without it, only uploads can be deployed."),
            count_flag("rate-limit",
                       "Allow each token N requests a second. The default is 200; 0 is no limit.")},
           store_flags(),
           worker_flags(),
           forge_flags()}),
      .run = run_serve};
}

}  // namespace loam::cli
