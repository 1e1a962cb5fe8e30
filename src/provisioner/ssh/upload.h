#pragma once

#include <string>
#include <string_view>

#include "provisioner/ssh/session.h"

// Copies to the other machine's `scp` program, with the modes and placing that OpenTofu has.
// Everything throws `std::runtime_error`.
namespace loam::provisioner::ssh {

void upload_text(Session& session, std::string_view text, const std::string& destination);
void upload_file(Session& session, const std::string& path, const std::string& destination);

/// The folder goes into `destination`, or becomes it if that does not exist.
void upload_folder(Session& session, const std::string& path, const std::string& destination);
/// What the folder holds goes into `destination`, which must exist.
void upload_contents(Session& session, const std::string& path, const std::string& destination);

}  // namespace loam::provisioner::ssh
