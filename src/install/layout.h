#pragma once

#include <string>

namespace loam::install {

/// Where one root module and what is installed for it lie. Both paths are absolute.
struct Layout {
  std::string directory;
  std::string data_directory;  // `.terraform`, or what `TF_DATA_DIR` names.

  [[nodiscard]] std::string providers() const { return data_directory + "/providers"; }
  [[nodiscard]] std::string modules() const { return data_directory + "/modules"; }
};

}  // namespace loam::install
