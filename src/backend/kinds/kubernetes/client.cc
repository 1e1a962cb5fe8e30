#include "backend/kinds/kubernetes/client.h"

#include <fmt/core.h>

#include <utility>

#include "backend/kinds/replies.h"
#include "base/file.h"
#include "base/process.h"
#include "base/strings.h"
#include "net/discovery.h"
#include "net/resend.h"

namespace loam::backend::kubernetes {
namespace {

JsonDocument run_plugin(const ExecPlugin& plugin, const Context& context) {
  JsonWriter request;
  request.begin_object().key("kind").string("ExecCredential");
  request.key("apiVersion").string(plugin.api_version);
  request.key("spec").begin_object().key("interactive").boolean(false);
  if (!plugin.cluster.empty()) request.key("cluster").raw(plugin.cluster);
  ProcessOptions options{.command = plugin.command,
                         .directory = context.directory,
                         .environment = context.environment,
                         .own_group = true};
  for (const auto& [name, value] : plugin.variables) options.environment.variables[name] = value;
  options.environment.variables["KUBERNETES_EXEC_INFO"] = request.end_object().end_object().take();

  const ProcessResult result = run_process(std::move(options));
  const auto fail = [&](std::string_view reason) {
    throw_store_error("get credentials from", plugin.command.front(), reason);
  };
  if (!result.status.succeeded()) {
    fail(fmt::format("{}: {}", result.status.text(),
                     quote(split(trim(result.errors), '\n').back())));
  }
  auto document = JsonDocument::parse(result.output);
  if (!document || document->root()["apiVersion"].text() != plugin.api_version) {
    fail(fmt::format("it printed no ExecCredential of {}", quote(plugin.api_version)));
  }
  const Json& status = document->root()["status"];
  if (status["token"].text().empty() && status["clientKeyData"].text().empty()) {
    fail("it gave neither a token nor a client certificate");
  }
  return *std::move(document);
}

}  // namespace

Client::Client(Access access, Context context)
    : access_(std::move(access)),
      context_(std::move(context)),
      login_([this] { return log_in(); }) {
  while (access_.server.ends_with('/')) access_.server.pop_back();
}

Client::Login Client::log_in() const {
  net::HttpOptions options = context_.http_options();
  options.proxy = access_.proxy;
  options.tls = access_.tls;
  Login login{access_.token};
  if (access_.exec && access_.token.empty() && access_.token_file.empty()) {
    const JsonDocument credential = run_plugin(*access_.exec, context_);
    const Json& status = credential.root()["status"];
    login.token = status["token"].text();
    login.expiry = net::parse_instant(status["expirationTimestamp"].text());
    if (!status["clientKeyData"].text().empty()) {
      options.tls.client_certificate = status["clientCertificateData"].text();
      options.tls.client_key = status["clientKeyData"].text();
    }
  }
  login.http = std::make_shared<net::HttpClient>(std::move(options));
  return login;
}

net::Fields Client::authorization(const Login& login) const {
  if (!access_.token_file.empty()) {
    return net::bearer_headers(std::string(trim(read_file(access_.token_file))));
  }
  if (!login.token.empty() || access_.username.empty()) return net::bearer_headers(login.token);
  return {{"Authorization", net::basic_authorization(access_.username, access_.password)}};
}

net::Response Client::send(const std::string& method, std::string_view path,
                           const std::string& body) const {
  net::Request request{method, access_.server + std::string(path), access_.headers, body};
  request.headers.emplace_back("Accept", "application/json");
  if (!body.empty()) request.headers.emplace_back("Content-Type", "application/json");
  const auto once = [&] {
    const Login login = login_.get();
    request.authorize = [&](const net::Request&) { return authorization(login); };
    return login.http->send(request);
  };
  return net::send_renewing(access_.exec ? &login_ : nullptr, once, net::is_unauthorized);
}

std::optional<JsonDocument> Client::get(std::string_view path, std::string_view place) const {
  const net::Response reply = send("GET", path);
  if (is_not_found(reply)) return std::nullopt;
  if (!reply.ok()) throw_status("read", place, reply);
  JsonDocument object = reply_json(reply, JsonKind::object, place);
  if (object.root()["metadata"].is_null()) {
    throw_store_error("read", place, "the server's reply is no Kubernetes object");
  }
  return object;
}

bool is_not_found(const net::Response& reply) {
  if (reply.status != 404) return false;
  const auto status = JsonDocument::parse(reply.body);
  return status && status->root()["reason"].text() == "NotFound" &&
         !status->root()["details"]["name"].is_null();
}

void throw_status(std::string_view action, std::string_view place, const net::Response& reply) {
  const auto status = JsonDocument::parse(reply.body);
  throw_refusal(action, place, reply, status ? status->root()["message"].text() : "");
}

}  // namespace loam::backend::kubernetes
