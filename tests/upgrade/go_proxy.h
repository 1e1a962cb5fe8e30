#pragma once

#include <map>
#include <string>

#include "base/environment.h"
#include "support/support.h"

namespace loam::test {

using Files = std::map<std::string, std::string>;

/// A folder in GOPROXY's layout, with modules made up by the test.
class GoProxy {
 public:
  /// `directives` follow the `module` line. A fork gives the path that its go.mod `declares`.
  void publish(const std::string& path, const std::string& version, const std::string& directives,
               Files files = {}, const std::string& declares = {});
  void remove_archives() const;

  [[nodiscard]] const TemporaryDirectory& folder() const { return folder_; }
  /// For Loam and for the go command. It reaches nothing but this folder.
  [[nodiscard]] Environment environment() const;

 private:
  TemporaryDirectory folder_;
  TemporaryDirectory home_;
  Files lists_;
};

/// Every file and folder below one, with contents, modes and the targets of links.
[[nodiscard]] Files snapshot(const std::string& folder);

}  // namespace loam::test
