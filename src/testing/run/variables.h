#pragma once

#include <cstdint>
#include <optional>

#include "functions/library.h"
#include "project/project.h"
#include "testing/test_file.h"

namespace loam::testing {

/// The values of variables in one run, worked out when first asked for. Not thread-safe.
class Variables {
 public:
  /// Where a value may come from. Each level hides those before it, and may refer to them.
  enum class Level : std::uint8_t { command_line, file, run };

  /// Knows `var`, as far as one level, `run` and the built-in functions.
  class Scope final : public functions::FunctionScope {
   public:
    Scope(Variables& variables, Level level)
        : FunctionScope(variables.functions_), variables_(variables), level_(level) {}
    [[nodiscard]] hcl::Resolved resolve(const hcl::Traversal& traversal,
                                        Diagnostics& diagnostics) const override;

   private:
    Variables& variables_;
    Level level_;
  };

  /// `earlier_runs` is what `run` stands for. The other arguments must outlive this.
  Variables(project::Project& project, const TestFile& file, const Run& run,
            const config::Module& module, Value earlier_runs);

  /// For the variables that the module declares; reports those that lack a value.
  [[nodiscard]] config::Inputs inputs(Diagnostics& diagnostics);
  /// What `var.NAME` stands for, whether the module declares it or not.
  [[nodiscard]] std::optional<Value> value(std::string_view name, Level level,
                                           Diagnostics& diagnostics);

 private:
  std::optional<config::Input> given(const config::Variable& variable, Level level,
                                     Diagnostics& diagnostics);
  Value assigned(const hcl::Expression& expression, Level visible, Diagnostics& diagnostics);

  project::RootVariables& command_line_;
  const TestFile& file_;
  const Run& run_;
  const config::Module& module_;
  Value earlier_runs_;
  functions::Library functions_;
  std::map<const hcl::Expression*, Value> assigned_;  // So that `uuid()` is drawn once.
};

}  // namespace loam::testing
