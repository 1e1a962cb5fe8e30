#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/environment.h"
#include "value/value.h"

namespace loam::provisioner::ssh {

/// One machine to log in to. Empty strings are not set.
struct Host {
  std::string name;
  int port = 22;
  std::string user;
  std::string password;
  std::string private_key;
  std::string certificate;
  std::string host_key;
};

struct Settings {
  Host target;
  std::optional<Host> bastion;
  std::string agent_socket;  // Empty for no agent.
  std::string script_path;
  std::chrono::milliseconds timeout{};  // For getting connected.
};

/// From a `connection` block. Throws `std::runtime_error` for what is wrong or not supported.
[[nodiscard]] Settings read_settings(const Value& connection, const Environment& environment);

/// The lines that announce an attempt to connect.
[[nodiscard]] std::vector<std::string> describe(const Settings& settings);

}  // namespace loam::provisioner::ssh
