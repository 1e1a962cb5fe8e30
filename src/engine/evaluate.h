#pragma once

#include <memory>

#include "engine/engine.h"

namespace loam::engine {

/// Evaluates expressions in the root module against a state, changing nothing.
class Evaluator {
 public:
  /// Variables that have no value are unknown. With a `plan`, objects have their planned values.
  /// All arguments must outlive it.
  Evaluator(const Context& context, const state::State& state, const plan::Plan* plan,
            const config::Inputs& variables, Diagnostics& diagnostics);
  ~Evaluator();

  /// With marks. The console's `type` function is available.
  [[nodiscard]] Value evaluate(const hcl::Expression& expression, Diagnostics& diagnostics) const;
  /// The root module's names and functions, for callers that add their own.
  [[nodiscard]] const hcl::Scope& scope() const;
  /// A root output, with marks.
  [[nodiscard]] Value output(std::string_view name) const;

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace loam::engine
