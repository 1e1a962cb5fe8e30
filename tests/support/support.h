#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace loam::test {

/// A new folder that is removed with everything in it. Names are relative to it.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path(std::string_view name) const;
  /// Makes the folders above the file too.
  void write(std::string_view name, std::string_view bytes, unsigned mode = 0644) const;
  [[nodiscard]] std::string read(std::string_view name) const;
  [[nodiscard]] bool exists(std::string_view name) const;

 private:
  std::string path_;
};

using Codes = std::vector<std::string>;
/// In the order raised.
[[nodiscard]] Codes codes(const Diagnostics& diagnostics);

[[nodiscard]] SourcePtr source(std::string text, std::string name = "main.tf");

}  // namespace loam::test
