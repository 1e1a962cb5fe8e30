#include "cli/remote/connection.h"

#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>

#include "base/file.h"
#include "base/strings.h"
#include "cli/server_flags.h"

namespace loam::cli::remote {
namespace {

/// A file that `loam serve` leaves for the commands. Empty if there is none.
std::string left_by_server(const Invocation& invocation, std::string_view name) {
  const std::string folder = server_data_directory(invocation);
  if (folder.empty()) return {};
  return std::string(trim(read_file_if_present(resolve_path(folder, name)).value_or("")));
}

/// What a flag says is never replaced by another server, even if it leads to none.
std::string chosen_address(const Invocation& invocation) {
  if (invocation.arguments.has("server")) return invocation.arguments.text("server");
  const std::string usual = invocation.environment.get("LOAM_SERVER");
  return usual.empty() || invocation.arguments.has("data-dir")
             ? left_by_server(invocation, "address")
             : usual;
}

std::optional<net::Url> find_server(Invocation& invocation) {
  const std::string address = chosen_address(invocation);
  if (address.empty() && !invocation.arguments.has("server")) {
    invocation.diagnostics.error("no-server"_code, "No server to talk to")
        .because(
            invocation.arguments.has("data-dir")
                ? "None runs in the folder that -data-dir names."
                : "Neither -server nor LOAM_SERVER names one, and none runs in your data folder.")
        .fix("Set LOAM_SERVER to its URL and LOAM_TOKEN to a token, or start one with loam serve.");
    return std::nullopt;
  }
  std::optional<net::Url> url = net::Url::parse(address);
  if (!url || (url->scheme != "http" && url->scheme != "https") || !url->user.empty() ||
      !url->password.empty() || !url->query.empty()) {
    invocation.diagnostics.error("invalid-server-address"_code, "Invalid address of the server")
        .because("It must be an HTTP or HTTPS URL, with no user, password or query.")
        .fix("Write it as https://loam.example.com or http://127.0.0.1:8420.");
    return std::nullopt;
  }
  if (!server::client::keeps_secrets(*url)) {
    invocation.diagnostics.error("server-not-encrypted"_code, "The server's address is not secure")
        .because(
            fmt::format("The token would cross the network to {} in the clear.", url->origin()))
        .fix("Use HTTPS, or reach the server through a tunnel to 127.0.0.1.");
    return std::nullopt;
  }
  return url;
}

std::string find_token(Invocation& invocation, const net::Url& server) {
  const std::string file = invocation.arguments.text("token-file");
  std::string token(trim(file.empty() ? invocation.environment.get("LOAM_TOKEN")
                                      : read_file(invocation.path(file))));
  if (token.empty() && file.empty()) {
    const std::optional<net::Url> local = net::Url::parse(left_by_server(invocation, "address"));
    if (local && local->origin() == server.origin()) {
      token = left_by_server(invocation, "admin-token");
    }
  }
  if (!token.empty() && token.find_first_of(" \t\r\n") == std::string::npos) return token;
  invocation.diagnostics.error("no-server-token"_code, "No token for the server")
      .because(fmt::format("{} needs a token, which is one word.", server.origin()))
      .fix("Set LOAM_TOKEN or give -token-file. An admin makes one with loam tokens create.");
  return {};
}

}  // namespace

Flags connection_flags() {
  return {
      text_flag("server", "URL",
                "The server. The default is LOAM_SERVER, or else the one that runs in your "
                "data folder."),
      text_flag("token-file", "FILE", "Read the token from here, instead of LOAM_TOKEN."),
      text_flag("ca-file", "FILE",
                "Trust these PEM certificates for the server. The default is LOAM_CA_FILE."),
      text_flag("data-dir", "DIR",
                "Take the address and the admin token of the server that runs in this folder.")};
}

std::unique_ptr<server::client::Client> connect(Invocation& invocation) {
  const std::optional<net::Url> url = find_server(invocation);
  if (!url) return nullptr;
  std::string token = find_token(invocation, *url);
  if (token.empty()) return nullptr;
  net::HttpOptions options{.environment = invocation.environment,
                           .cancellation = &invocation.cancellation};
  const std::string authorities =
      invocation.arguments.text("ca-file", invocation.environment.get("LOAM_CA_FILE"));
  if (!authorities.empty()) options.tls.authorities = read_file(invocation.path(authorities));
  return std::make_unique<server::client::Client>(*url, std::move(token), std::move(options));
}

}  // namespace loam::cli::remote
