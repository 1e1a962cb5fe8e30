#pragma once

#include <map>
#include <string>
#include <string_view>

#include "upgrade/go/version.h"

namespace loam::upgrade::go {

/// The checksums of a go.sum file.
class SumFile {
 public:
  enum class Part : unsigned char { source, mod_file };

  explicit SumFile(std::string_view text);

  /// False if the file has another checksum for it, which then stays.
  [[nodiscard]] bool add(const ModuleId& id, Part part, const std::string& checksum);
  void remove(const ModuleId& id);
  /// In the go command's order.
  [[nodiscard]] std::string text() const;

 private:
  struct Key {
    ModuleId id;
    Part part;
    bool operator<(const Key& other) const;
  };

  std::multimap<Key, std::string> checksums_;
};

}  // namespace loam::upgrade::go
