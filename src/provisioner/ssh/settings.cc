#include "provisioner/ssh/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/strings.h"
#include "functions/timestamp.h"
#include "provisioner/kinds.h"

namespace loam::provisioner::ssh {
namespace {

void refuse_unsupported(const Value& connection) {
  const std::string type = text_of(connection, "type");
  if (type == "winrm") {
    throw std::runtime_error(
        R"(Loam does not support connections of type "winrm". Use local-exec with a WinRM client.)");
  }
  if (!type.empty() && type != "ssh") {
    throw std::runtime_error(fmt::format(R"(The connection type {} is not "ssh".)", quote(type)));
  }
  const std::string platform = text_of(connection, "target_platform");
  if (!platform.empty() && platform != "unix") {
    throw std::runtime_error(fmt::format(
        R"(Loam does not support target_platform = {}, only "unix".)", quote(platform)));
  }
  if (!text_of(connection, "proxy_host").empty()) {
    throw std::runtime_error(
        R"(Loam does not support "proxy_host". Reach the machine through "bastion_host".)");
  }
  if (!text_of(connection, "agent_identity").empty()) {
    throw std::runtime_error(
        R"(Loam does not support "agent_identity". Without it, each key of the agent is tried.)");
  }
}

/// "90s", "1h30m". As in OpenTofu, anything else stands for the default.
std::chrono::milliseconds read_timeout(std::string_view text) {
  const std::chrono::nanoseconds written(functions::parse_duration(text).value_or(-1));
  if (written.count() < 0) return std::chrono::minutes(5);
  constexpr std::chrono::milliseconds year = std::chrono::days(365);
  return std::min(std::chrono::ceil<std::chrono::milliseconds>(written), year);
}

/// Reads the arguments that start with `prefix`, keeping `host`'s values for those not set.
Host read_host(const Value& connection, const std::string& prefix, Host host) {
  const auto read = [&](const char* name, std::string& field) {
    if (std::string text = text_of(connection, prefix + name); !text.empty())
      field = std::move(text);
  };
  read("host", host.name);
  read("user", host.user);
  read("password", host.password);
  read("private_key", host.private_key);
  read("certificate", host.certificate);
  host.host_key = text_of(connection, prefix + "host_key");
  if (host.name.starts_with('[') && host.name.ends_with(']')) {
    host.name = host.name.substr(1, host.name.size() - 2);
  }
  const std::int64_t port = connection.get(prefix + "port").as_number().to_int64().value_or(-1);
  if (port < 0 || port > 65535) {
    throw std::runtime_error(fmt::format(R"(The connection's "{}port" is not a port.)", prefix));
  }
  if (port != 0) host.port = static_cast<int>(port);
  return host;
}

void describe_host(const Host& host, const Settings& settings, std::vector<std::string>& lines) {
  lines.push_back("  Host: " + host.name);
  lines.push_back("  User: " + host.user);
  lines.push_back(fmt::format("  Password: {}", !host.password.empty()));
  lines.push_back(fmt::format("  Private key: {}", !host.private_key.empty()));
  lines.push_back(fmt::format("  Certificate: {}", !host.certificate.empty()));
  lines.push_back(fmt::format("  SSH Agent: {}", !settings.agent_socket.empty()));
  lines.push_back(fmt::format("  Checking Host Key: {}", !host.host_key.empty()));
}

}  // namespace

Settings read_settings(const Value& connection, const Environment& environment) {
  if (connection.is_null()) {
    throw std::runtime_error(
        "This provisioner needs a connection block, in it or in its resource.");
  }
  require_known(connection, "connection");
  refuse_unsupported(connection);
  Settings settings{.target = read_host(connection, "", {.user = "root"}),
                    .script_path = text_of(connection, "script_path"),
                    .timeout = read_timeout(text_of(connection, "timeout"))};
  if (settings.target.name.empty())
    throw std::runtime_error(R"(The connection's "host" is empty.)");
  if (settings.script_path.empty()) settings.script_path = "/tmp/terraform_%RAND%.sh";
  if (!text_of(connection, "bastion_host").empty()) {
    settings.bastion = read_host(connection, "bastion_", settings.target);
  }
  const Value agent = connection.get("agent");
  if (agent.is_null() || agent.is_true()) settings.agent_socket = environment.get("SSH_AUTH_SOCK");
  if (agent.is_true() && settings.agent_socket.empty()) {
    throw std::runtime_error(
        "The connection asks for the SSH agent, but SSH_AUTH_SOCK is not set.");
  }
  return settings;
}

std::vector<std::string> describe(const Settings& settings) {
  std::vector<std::string> lines{"Connecting to remote host via SSH..."};
  describe_host(settings.target, settings, lines);
  lines.emplace_back("  Target Platform: unix");
  if (settings.bastion) {
    lines.emplace_back("Using configured bastion host...");
    describe_host(*settings.bastion, settings, lines);
  }
  return lines;
}

}  // namespace loam::provisioner::ssh
