#pragma once

#include <string>
#include <string_view>

#include "base/environment.h"
#include "base/file.h"
#include "cli/terminal.h"

namespace loam::cli {

/// The log that `TF_LOG`, `TF_LOG_CORE` and `TF_LOG_PROVIDER` turn on. It goes to standard error,
/// or to the end of the file `TF_LOG_PATH`. Thread-safe.
class Log {
 public:
  /// Throws if the file cannot be opened.
  Log(const Environment& environment, const std::string& directory, Terminal& terminal);

  [[nodiscard]] bool wants_providers() const { return providers_; }
  void core(std::string_view line);
  void provider(std::string_view name, std::string_view line);

 private:
  void write(std::string_view source, std::string_view line);

  Terminal& terminal_;
  bool core_ = false;
  bool providers_ = false;
  Descriptor file_;
};

}  // namespace loam::cli
