#pragma once

#include "base/file.h"
#include "provisioner/ssh/library.h"

namespace loam::provisioner::ssh {

/// Joins an SSH channel to a local socket: a tunnel through a bastion, or a forwarded agent.
struct Relay {
  Channel channel;
  Descriptor socket;

  enum class Progress : unsigned char { idle, moved, ended };
  /// Moves what is waiting, both ways. Until it is idle, libssh may hold data that `poll` misses.
  Progress pump();
};

}  // namespace loam::provisioner::ssh
