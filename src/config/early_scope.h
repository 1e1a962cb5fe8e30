#pragma once

#include <map>
#include <string>

#include "address/reference.h"
#include "config/load.h"
#include "functions/library.h"
#include "functions/stack_budget.h"

namespace loam::config {

/// The names of one module as far as they are known before planning. Evaluates on demand, so a
/// variable that nothing needs this early is not asked for. Private to `config`; not thread-safe.
class EarlyScope : public hcl::Scope {
 public:
  /// `caller` is the parent module's scope, or null for the root. All must outlive this.
  EarlyScope(const Config& config, const EarlyScope* caller, const EarlyContext& context,
             const functions::Library& library)
      : config_(config),
        caller_(caller),
        root_(caller != nullptr ? caller->root_ : *this),
        context_(context),
        library_(library) {}

  [[nodiscard]] hcl::Resolved resolve(const hcl::Traversal& traversal,
                                      Diagnostics& diagnostics) const override;
  [[nodiscard]] const hcl::Function* function(std::string_view name, const Range& range,
                                              Diagnostics& diagnostics) const override;

 private:
  struct Outcome {
    Value value;
    Diagnostics problems;  // Given to each user, because `try` may swallow them for the first.
    bool done = false;
  };

  Value declared_value(const address::Reference& reference, Diagnostics& diagnostics) const;
  Value variable_value(const Variable& variable, Diagnostics& diagnostics) const;
  Value setting_value(const address::Reference& reference, std::string_view root,
                      Diagnostics& diagnostics) const;

  const Config& config_;
  const EarlyScope* caller_;
  const EarlyScope& root_;
  const EarlyContext& context_;
  const functions::Library& library_;
  mutable std::map<std::string, Outcome> outcomes_;  // By `var.NAME` or `local.NAME`.
  // Only those of `root_` are used, since a chain of values goes on in the calling module.
  mutable std::size_t depth_ = 0;
  mutable functions::StackBudget stack_;
};

}  // namespace loam::config
