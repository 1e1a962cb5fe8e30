#pragma once

#include <memory>
#include <span>
#include <string>

#include "render/options.h"
#include "testing/results.h"
#include "testing/test_file.h"

namespace loam::testing {

/// All that `loam test` shows. Thread-safe.
class View {
 public:
  virtual ~View() = default;

  /// For `RunResult::shown`.
  [[nodiscard]] virtual std::string describe(const plan::Plan& plan,
                                             const config::Config& config) const = 0;
  [[nodiscard]] virtual std::string describe(const state::State& state,
                                             const plan::Schemas& schemas,
                                             Diagnostics& diagnostics) const = 0;

  virtual void found(std::span<const TestFile* const> files) const = 0;
  virtual void file(const FileResult& result) const = 0;
  virtual void cleanup(const Cleanup& cleanup) const = 0;
  virtual void conclusion(const Summary& summary) const = 0;
};

[[nodiscard]] std::unique_ptr<View> make_human_view(const render::Options& options,
                                                    render::Streams streams);
/// Continues an event stream that has had its `version` event.
[[nodiscard]] std::unique_ptr<View> make_json_view(render::Streams streams);

}  // namespace loam::testing
