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

struct Package {
  Version version;
  std::string path;
  bool packed = false;
};

[[nodiscard]] std::string unpacked_path(const std::string& root, const address::Provider& provider,
                                        const Version& version, std::string_view platform);

/// The releases of a provider that a mirror holds for a platform.
[[nodiscard]] std::vector<Package> find_packages(const std::string& root,
                                                 const address::Provider& provider,
                                                 std::string_view platform);

/// The program in an unpacked package. Throws `std::runtime_error` if there is none.
[[nodiscard]] std::string find_executable(const std::string& directory,
                                          const address::Provider& provider);

/// Makes `link` a symbolic link to `target`, in place of whatever was there.
void replace_with_link(const std::string& link, const std::string& target);

/// A package that is unpacked beside its final place, and removed again unless it is put there.
class Unpacking {
 public:
  Unpacking(const std::string& archive_path, std::string destination);
  Unpacking(const Unpacking&) = delete;
  Unpacking& operator=(const Unpacking&) = delete;
  ~Unpacking();

  [[nodiscard]] const std::string& hash() const { return hash_; }
  /// Safe while other processes put the same package in the same place.
  void put_in_place() const;

 private:
  explicit Unpacking(std::string destination);

  std::string destination_;
  std::string scratch_;
  std::string hash_;
};

}  // namespace loam::install
