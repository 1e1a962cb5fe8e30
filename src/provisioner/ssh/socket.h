#pragma once

#include <chrono>
#include <string>

#include "base/cancellation.h"
#include "base/file.h"

namespace loam::provisioner::ssh {

/// Throws `std::runtime_error` if no address of the host answers in time, or on cancellation.
[[nodiscard]] Descriptor connect_to_host(const std::string& host, int port,
                                         std::chrono::milliseconds patience,
                                         const Cancellation& cancellation);

}  // namespace loam::provisioner::ssh
