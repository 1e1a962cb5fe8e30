#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "config/input.h"
#include "project/options.h"

namespace loam::project {

/// The values given for the root module's variables. From weakest to strongest: `TF_VAR_*`,
/// `terraform.tfvars`, its JSON twin, `*.auto.tfvars` by name, then the flags in their order.
/// Sources are read on first use, and each question is asked once.
class RootVariables {
 public:
  /// What becomes of a variable that has neither a value nor a default.
  enum class Missing : std::uint8_t {
    ask,   // Ask for it if possible; otherwise it is an error.
    omit,  // Leave it out.
  };

  /// `options` must outlive it.
  explicit RootVariables(const Options& options) : options_(options) {}

  /// The value given for one variable. Nothing if there is none, or after an error.
  [[nodiscard]] std::optional<config::Input> find(const config::Variable& variable, Missing missing,
                                                  Diagnostics& diagnostics);
  /// The values of all the module's variables; also reports values that it does not declare.
  /// Nothing after an error.
  [[nodiscard]] std::optional<config::Inputs> collect(const config::Module& module, Missing missing,
                                                      Diagnostics& diagnostics);

 private:
  /// A value before the declaration says how to read it.
  struct Given {
    config::Input::Origin origin = config::Input::Origin::flag;
    std::string text;
    hcl::File file;  // For a file, its text and the expression in it.
    Range name_range;
  };

  /// Reports the problems of the sources at every call.
  bool sources_are_sound(Diagnostics& diagnostics);
  void read_sources(Diagnostics& diagnostics);
  void read_file(const std::string& name, Diagnostics& diagnostics);
  void read_assignment(const std::string& text, Diagnostics& diagnostics);
  const Given* ask(const config::Variable& variable);
  void report_undeclared(const config::Module& module, Diagnostics& diagnostics) const;

  const Options& options_;
  std::optional<Diagnostics> source_problems_;  // Set once the sources have been read.
  config::ByName<Given> given_;
};

/// The names of the variables files in a folder that are read without being asked for, in order.
[[nodiscard]] std::vector<std::string> automatic_variable_files(const std::string& directory);

/// The error for a variable that needs a value and has none.
void report_missing_variable(const config::Variable& variable, Diagnostics& diagnostics);

}  // namespace loam::project
