#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "address/provider.h"
#include "base/semver.h"

// The folder layouts of provider packages. Mirrors have either; `.terraform/providers` and the
// plugin cache have the first.
//   HOST/NAMESPACE/TYPE/VERSION/PLATFORM/
//   HOST/NAMESPACE/TYPE/terraform-provider-TYPE_VERSION_PLATFORM.zip
namespace loam::install {

struct PackageId {
  address::Provider provider;
  Version version;
  std::string platform;

  /// "ADDRESS VERSION PLATFORM"
  [[nodiscard]] std::string text() const;
};

struct Package {
  Version version;
  std::string platform;
  std::string path;
  bool packed = false;
};

[[nodiscard]] std::string unpacked_path(const std::string& root, const PackageId& id);
[[nodiscard]] std::string packed_path(const std::string& root, const PackageId& id);

/// All that a mirror holds of a provider, with unpacked packages before packed ones.
[[nodiscard]] std::vector<Package> find_packages(const std::string& root,
                                                 const address::Provider& provider);

/// Whether this has the form `OS_ARCH`.
[[nodiscard]] bool is_platform(std::string_view text);

/// The program in an unpacked package. Empty if there is none.
[[nodiscard]] std::string find_program(const std::string& directory,
                                       const address::Provider& provider);
/// The same, but throws `std::runtime_error` if there is none.
[[nodiscard]] std::string find_executable(const std::string& directory,
                                          const address::Provider& provider);

/// Makes `link` a symbolic link to `target`, in place of whatever was there, unless the two are
/// the same folder already.
void replace_with_link(const std::string& link, const std::string& target);

}  // namespace loam::install
