#pragma once

#include <string>

#include "base/file.h"

namespace loam::os {

/// A file that no disk holds, and that no crash leaves behind.
struct NamelessFile {
  Descriptor descriptor;
  std::string path;  // By which this user's other processes can open it, while this lives.
};
/// Throws if it cannot.
[[nodiscard]] NamelessFile make_nameless_file();

}  // namespace loam::os
