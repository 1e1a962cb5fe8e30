#pragma once

#include <string>

#include "provisioner/ssh/library.h"
#include "provisioner/ssh/settings.h"

namespace loam::provisioner::ssh {

/// How we and one host prove who we are. Everything throws `std::runtime_error`.
class Credentials {
 public:
  /// Reads the keys, so that a bad one fails at once and is not retried until the timeout.
  Credentials(Host host, std::string agent_socket);

  [[nodiscard]] const Host& host() const { return host_; }
  /// The algorithms that the expected host key signs with. Empty if any key will do.
  [[nodiscard]] std::string host_key_algorithms() const;
  void check_host_key(ssh_session session) const;
  void log_in(ssh_session session) const;

 private:
  [[nodiscard]] bool answer_prompts(ssh_session session) const;
  [[nodiscard]] bool ask_agent(ssh_session session) const;

  Host host_;
  std::string agent_socket_;
  Key private_key_;
  Key host_key_;
};

}  // namespace loam::provisioner::ssh
