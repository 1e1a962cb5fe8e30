#include <fmt/core.h>

#include "base/strings.h"
#include "render/diagnostics.h"
#include "render/plan.h"
#include "render/state.h"
#include "render/text.h"
#include "testing/view.h"

namespace loam::testing {
namespace {

class HumanView final : public View {
 public:
  HumanView(const render::Options& options, render::Streams streams)
      : options_(options), streams_(std::move(streams)) {}

  [[nodiscard]] std::string describe(const plan::Plan& plan,
                                     const config::Config& /*config*/) const override {
    return render::plan_text(plan, options_);
  }
  [[nodiscard]] std::string describe(const state::State& state, const plan::Schemas& schemas,
                                     Diagnostics& diagnostics) const override {
    return render::state_text(state, schemas, options_, diagnostics);
  }

  void found(std::span<const TestFile* const> /*files*/) const override {}

  void file(const FileResult& result) const override {
    streams_.out(fmt::format("{}... {}\n", render::printable(result.name),
                             colored(result.status, verdict(result.status))));
    for (const RunResult& run : result.runs) {
      streams_.out(fmt::format("  run {}... {}\n{}", quote(run.name),
                               colored(run.status, verdict(run.status)), run.shown));
      render::print_diagnostics(run.diagnostics, options_, streams_);
    }
  }

  void cleanup(const Cleanup& cleanup) const override {
    const std::string place = fmt::format("{}/{}", render::printable(cleanup.file), cleanup.run);
    if (cleanup.diagnostics.has_errors())
      complain(fmt::format("The clean-up after {} failed.", place));
    render::print_diagnostics(cleanup.diagnostics, options_, streams_);
    if (!cleanup.left.empty()) {
      complain(fmt::format("Loam left these objects of {} behind. Destroy them by hand:", place));
    }
    for (const Leftover& object : cleanup.left) {
      streams_.err(object.deposed.empty()
                       ? fmt::format("  - {}\n", object.address)
                       : fmt::format("  - {} ({})\n", object.address, object.deposed));
    }
    if (!cleanup.in_flight.empty()) {
      complain(fmt::format("These objects of {} were being created, and may exist:", place));
    }
    for (const std::string& address : cleanup.in_flight) streams_.err("  - " + address + "\n");
    if (!cleanup.saved_as.empty()) complain("Writing state to file: " + cleanup.saved_as);
  }

  void conclusion(const Summary& summary) const override {
    streams_.out(
        fmt::format("\n{}{}\n", colored(summary.status, summary.headline()), summary.counts()));
  }

 private:
  [[nodiscard]] std::string colored(Status status, std::string_view text) const {
    if (status == Status::skip) return std::string(text);
    return render::styled(options_.color, status == Status::pass ? "[green]{}" : "[red]{}", text);
  }

  void complain(const std::string& text) const {
    streams_.err("\n" + render::wrap(text, options_.width) + "\n");
  }

  render::Options options_;
  render::Streams streams_;
};

}  // namespace

std::unique_ptr<View> make_human_view(const render::Options& options, render::Streams streams) {
  return std::make_unique<HumanView>(options, std::move(streams));
}

}  // namespace loam::testing
