#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/process.h"
#include "support/support.h"

namespace loam::e2e {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// A working folder and an environment that share nothing with the user's or another case's.
/// Functions throw if a command takes too long.
class Sandbox {
 public:
  Sandbox();

  void write(const std::string& name, const std::string& content) const;
  void set_variable(const std::string& name, const std::string& value);
  /// Puts an installed program on the `PATH`. False if there is none.
  [[nodiscard]] bool add_tool(const std::string& name);

  [[nodiscard]] Outcome run(const std::string& command) const;
  void repeat_until_success(const std::string& command) const;

  void start_background(const std::string& command);
  void signal_background(int signal) const;
  [[nodiscard]] Outcome wait_for_background();

  /// The ids of the provider processes that stay alive although their Loam has ended.
  [[nodiscard]] std::vector<std::string> surviving_providers() const;

 private:
  /// Output goes to files named after `label`, so that no pipe can fill up.
  [[nodiscard]] std::unique_ptr<Process> start(const std::string& command, const std::string& label,
                                               bool open_input) const;
  [[nodiscard]] Outcome finish(Process& process, const std::string& label) const;

  test::TemporaryDirectory root_;
  Environment environment_;
  std::unique_ptr<Process> background_;
  bool uses_tools_ = false;
};

}  // namespace loam::e2e
