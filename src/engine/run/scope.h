#pragma once

#include <optional>

#include "engine/run/run.h"

namespace loam::engine {

/// The names and functions that an expression in one module instance sees.
class ModuleScope : public hcl::Scope {
 public:
  /// `iteration` is that of the block in which the expression stands, if it has instances.
  ModuleScope(Run& run, const Frame& frame, const Iteration* iteration = nullptr)
      : run_(run), site_(frame.site), frame_(&frame), iteration_(iteration) {}
  /// For destroy-time provisioners, whose module instance may be gone and which need none.
  ModuleScope(Run& run, const Site& site, const Iteration& iteration)
      : run_(run), site_(site), iteration_(&iteration) {}

  [[nodiscard]] ModuleScope with_self(Value self) const;

  [[nodiscard]] hcl::Resolved resolve(const hcl::Traversal& traversal,
                                      Diagnostics& diagnostics) const override;
  [[nodiscard]] const hcl::Function* function(std::string_view name, const Range& range,
                                              Diagnostics& diagnostics) const override;

 private:
  [[nodiscard]] hcl::Resolved follow(const Link& link) const;
  [[nodiscard]] hcl::Resolved resource(const Link& link) const;
  [[nodiscard]] hcl::Resolved module(const Link& link) const;
  [[nodiscard]] Value variable(const Declaration& declaration) const;
  [[nodiscard]] Value iteration_value(const address::Reference& reference) const;
  [[nodiscard]] Value path(std::string_view name) const;

  Run& run_;
  const Site& site_;
  const Frame* frame_ = nullptr;
  const Iteration* iteration_;
  Value self_ = Value::unknown();
};

/// `expand`, in a frame, with the origin of an unknown explained.
[[nodiscard]] Expansion expand_in(Run& run, const Frame& frame,
                                  const config::Repetition& repetition, Diagnostics& diagnostics);

}  // namespace loam::engine
