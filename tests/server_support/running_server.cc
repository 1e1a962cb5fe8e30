#include "server_support/running_server.h"

#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <utility>

#include "base/file.h"
#include "base/strings.h"
#include "http_server/http_server.h"

namespace loam::test {
namespace {

net::HttpOptions api_client_options(const RunningServer::Options& server) {
  net::HttpOptions options{.retries = {.attempts = 1}, .silence_timeout = std::chrono::minutes(3)};
  for (const std::string& flag : server.flags) {
    if (flag.starts_with("-tls-cert")) options.tls.authorities = HttpServer::certificate();
  }
  return options;
}

ApiReply successful(ApiReply reply) {
  if (reply.ok()) return reply;
  throw std::runtime_error(fmt::format("{} gave {}: {}", reply.url, reply.status, reply.body));
}

}  // namespace

const Json& ApiReply::at(std::string_view path) const {
  static const Json none;
  const Json* node = document ? &document->root() : &none;
  if (path.empty()) return *node;
  for (const std::string_view step : split(path, '.')) {
    if (node->kind() != JsonKind::array) {
      node = &(*node)[step];
    } else {
      const std::size_t index = std::stoul(std::string(step));
      node = index < node->children().size() ? &node->children()[index] : &none;
    }
  }
  return *node;
}

void wait_until(std::string_view what, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(3);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error(fmt::format("waited in vain for {}", what));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
  }
}

RunningServer::RunningServer(Options options)
    : options_(std::move(options)), client_(api_client_options(options_)) {
  if (data_directory().empty()) options_.store.data_directory = folder_.path("data");
  folder_.write("cli.tfrc",
                "provider_installation {\n  filesystem_mirror { path = \"" TEST_MIRROR "\" }\n}\n");
  folder_.write("server.log", "");
  for (const char* name : {"home", "empty"}) create_directories(folder_.path(name));
  options_.environment.variables.merge(options_.store.environment.variables);
  options_.environment.variables.insert({
      {"PATH", std::getenv("PATH")},  // NOLINT(concurrency-mt-unsafe): tests set none.
      {"HOME", folder_.path("home")},
      {"NO_COLOR", "1"},
      {"TF_CLI_CONFIG_FILE", folder_.path("cli.tfrc")},
      {"HTTPS_PROXY", "http://127.0.0.1:9"},  // Dead, so that only loopback can be reached.
      {"HTTP_PROXY", "http://127.0.0.1:9"},
  });

  // A pipe that nobody reads would stop the server.
  std::vector<std::string> command{"/bin/sh", "-c", R"(exec "$@" >>server.log 2>&1)", "sh"};
  command.insert(command.end(), {program(), "serve", "-listen=127.0.0.1:0", "-rate-limit=0",
                                 "-data-dir=" + data_directory()});
  const server::StoreOptions& store = options_.store;
  if (!store.database.empty()) command.push_back("-database=" + store.database);
  if (!store.key_file.empty()) command.push_back("-key-file=" + store.key_file);
  command.insert(command.end(), options_.flags.begin(), options_.flags.end());
  process_.emplace(ProcessOptions{.command = std::move(command),
                                  .directory = folder_.path(),
                                  .environment = options_.environment,
                                  .own_group = true});
  await_listening();
  admin_token_ = trim(read_file_if_present(data_directory() + "/admin-token").value_or(""));
}

void RunningServer::await_listening() {
  constexpr std::string_view announcement = "Listening on ";
  wait_until("the server to listen", [&] {
    if (process_->wait_for({})) throw std::runtime_error("the server ended:\n" + output());
    const std::string printed = output();
    for (const std::string_view line : split(printed, '\n')) {
      if (line.starts_with(announcement)) url_ = line.substr(announcement.size());
    }
    return !url_.empty();
  });
}

std::string RunningServer::make_token(std::string_view role) const {
  return successful(call("POST", "/v1/tokens", fmt::format(R"({{"role":"{}"}})", role)))
      .text("secret");
}

ApiReply RunningServer::call(std::string method, std::string_view target, std::string body,
                             const std::optional<std::string>& token, net::Fields headers) const {
  if (const std::string secret = token.value_or(admin_token_); !secret.empty()) {
    headers.emplace_back("Authorization", "Bearer " + secret);
  }
  std::string url(target);
  if (!target.starts_with("http")) url = url_ + (target.starts_with('/') ? "" : "/v1/") + url;
  ApiReply reply{client_.send({.method = std::move(method),
                               .url = std::move(url),
                               .headers = std::move(headers),
                               .body = std::move(body),
                               .follow_redirects = false})};
  if (auto parsed = JsonDocument::parse(reply.body)) reply.document = std::move(*parsed);
  return reply;
}

ApiReply RunningServer::await(const ApiReply& started) const {
  ApiReply operation = successful(started);
  const std::string name = operation.text("name");
  wait_until(name, [&] {
    if (!operation.at("done").is_true()) operation = successful(get(name));
    return operation.at("done").is_true();
  });
  return operation;
}

std::string RunningServer::upload(const std::vector<Member>& files) const {
  return successful(call("POST", api_location + "/uploads", make_archive("tar.gz", files)))
      .text("name");
}

Environment RunningServer::client_environment() const {
  Environment environment = options_.environment;
  environment.variables.insert({{"LOAM_SERVER", url_}, {"LOAM_TOKEN", admin_token_}});
  return environment;
}

ProcessResult RunningServer::run_loam(std::vector<std::string> arguments,
                                      const std::string& directory) const {
  arguments.insert(arguments.begin(), program());
  return run_process({.command = std::move(arguments),
                      .directory = directory.empty() ? folder_.path("empty") : directory,
                      .environment = client_environment()});
}

std::string RunningServer::program() { return LOAM_PROGRAM; }

void RunningServer::send_signal(int signal) const { ::kill(process_->id(), signal); }

ExitStatus RunningServer::stop() {
  send_signal(SIGTERM);
  wait_until("the server to stop", [&] { return process_->wait_for({}).has_value(); });
  return process_->wait();
}

void RunningServer::kill() {
  process_->kill();
  process_->wait();
}

}  // namespace loam::test
