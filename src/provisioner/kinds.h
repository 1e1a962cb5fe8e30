#pragma once

#include <stdexcept>
#include <string>

#include "provisioner/provisioner.h"

// The provisioners. Each throws `std::runtime_error` with the text of its failure.
namespace loam::provisioner {

void run_local_exec(const Request& request);
void run_remote_exec(const Request& request);
void run_file(const Request& request);

/// An unknown would read as empty, and so make a command that nobody wrote. `block` is its kind.
void require_known(const Value& arguments, std::string_view block);

/// Empty if the attribute is null.
[[nodiscard]] inline std::string text_of(const Value& object, std::string_view name) {
  return std::string(object.get(name).as_string());
}

}  // namespace loam::provisioner
