#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "base/expected.h"
#include "net/http.h"
#include "upgrade/go/version.h"

namespace loam::upgrade::go {

/// Something of a module cannot be had or read. The message is a clause.
class ModuleError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The sources work, and none has it.
class ModuleMissing : public ModuleError {
 public:
  using ModuleError::ModuleError;
};

/// A variable of the go command: from the environment, else from the file of `go env -w`.
[[nodiscard]] std::string go_setting(const Environment& environment, const std::string& name);

/// The sources that `GOPROXY` lists, behind Go's own module cache, which is only read. Thread-safe.
/// A `Failure` says that no source has the thing; one that is out of order throws `ModuleError`.
class Proxy {
 public:
  Proxy(const Environment& environment, const Cancellation& cancellation);

  [[nodiscard]] Expected<std::string> list(const std::string& path) const;
  /// `extension` is "mod" or "zip".
  [[nodiscard]] Expected<std::string> file(const ModuleId& id, std::string_view extension) const;

 private:
  struct Source {
    std::string location;
    bool skipped_on_error = false;  // A `|` follows it. After a comma, only "not found" moves on.
  };

  [[nodiscard]] Expected<std::string> get(const std::string& path, const std::string& name) const;
  [[nodiscard]] std::optional<std::string> ask(const std::string& location,
                                               const std::string& name) const;

  std::vector<Source> sources_;
  std::string private_patterns_;
  std::string cache_;
  net::HttpClient http_;
};

}  // namespace loam::upgrade::go
