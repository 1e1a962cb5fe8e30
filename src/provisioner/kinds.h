#pragma once

#include <stdexcept>
#include <string>

#include "provisioner/provisioner.h"

// The provisioners. Each throws `std::runtime_error` with the text of its failure.
namespace loam::provisioner {

void run_local_exec(const Request& request);
void run_remote_exec(const Request& request);
void run_file(const Request& request);

/// Empty if the attribute is null.
[[nodiscard]] inline std::string text_of(const Value& object, std::string_view name) {
  return std::string(object.get(name).as_string());
}

}  // namespace loam::provisioner
