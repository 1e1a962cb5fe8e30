#include <fmt/core.h>

#include "base/strings.h"
#include "render/plan.h"
#include "render/run/event_line.h"
#include "render/state.h"
#include "render/text.h"
#include "testing/view.h"

namespace loam::testing {
namespace {

/// A line whose payload, still to be written, has the name of its type.
JsonWriter begin_event(std::string_view type, std::string_view message,
                       std::string_view level = "info") {
  JsonWriter out = render::begin_line(type, message, level);
  out.key(type);
  return out;
}

class JsonView final : public View {
 public:
  explicit JsonView(render::Streams streams) : streams_(std::move(streams)) {}

  [[nodiscard]] std::string describe(const plan::Plan& plan,
                                     const config::Config& config) const override {
    return render::plan_json(plan, config);
  }
  [[nodiscard]] std::string describe(const state::State& state, const plan::Schemas& schemas,
                                     Diagnostics& diagnostics) const override {
    return render::state_json(state, schemas, diagnostics);
  }

  void found(std::span<const TestFile* const> files) const override {
    std::size_t runs = 0;
    for (const TestFile* file : files) runs += file->runs.size();
    JsonWriter out = begin_event(
        "test_abstract",
        fmt::format("Found {} and {}", counted(files.size(), "file"), counted(runs, "run block")));
    out.begin_object();
    for (const TestFile* file : files) {
      out.key(file->name);
      if (file->runs.empty()) {
        out.null();
        continue;
      }
      out.begin_array();
      for (const Run& run : file->runs) out.string(run.name);
      out.end_array();
    }
    send(out.end_object());
  }

  void file(const FileResult& result) const override {
    JsonWriter out =
        begin_event("test_file", fmt::format("{}... {}", result.name, verdict(result.status)));
    out.begin_object().key("path").string(result.name);
    send(out.key("status").string(status_name(result.status)).end_object(), result.name);
    for (const RunResult& run : result.runs) send_run(result.name, run);
  }

  void cleanup(const Cleanup& cleanup) const override {
    if (!cleanup.left.empty()) {
      JsonWriter out = begin_event(
          "test_cleanup",
          fmt::format("Loam left objects of {}/{} behind", cleanup.file, cleanup.run), "error");
      out.begin_object().key("failed_resources").begin_array();
      for (const Leftover& object : cleanup.left) {
        out.begin_object().key("instance").string(object.address);
        if (!object.deposed.empty()) out.key("deposed_key").string(object.deposed);
        out.end_object();
      }
      send(out.end_array().end_object(), cleanup.file, cleanup.run);
    }
    if (!cleanup.in_flight.empty()) {
      JsonWriter out =
          begin_event("test_interrupt", "Objects that were being created may exist", "error");
      out.begin_object().key("planned").begin_array();
      for (const std::string& address : cleanup.in_flight) out.string(address);
      send(out.end_array().end_object(), cleanup.file, cleanup.run);
    }
    send_diagnostics(cleanup.diagnostics, cleanup.file, cleanup.run);
    if (cleanup.saved_as.empty()) return;
    JsonWriter out = render::begin_line("log", "Writing state to file: " + cleanup.saved_as);
    send(out);
  }

  void conclusion(const Summary& summary) const override {
    JsonWriter out =
        begin_event("test_summary", std::string(summary.headline()) + summary.counts());
    out.begin_object().key("status").string(status_name(summary.status));
    for (const auto& [name, count] : {std::pair{"passed", summary.passed},
                                      {"failed", summary.failed},
                                      {"errored", summary.errored},
                                      {"skipped", summary.skipped}}) {
      out.key(name).integer(static_cast<std::int64_t>(count));
    }
    send(out.end_object());
  }

 private:
  void send_run(const std::string& file, const RunResult& run) const {
    JsonWriter out =
        begin_event("test_run", fmt::format("  {}... {}", quote(run.name), verdict(run.status)));
    out.begin_object().key("path").string(file).key("run").string(run.name);
    send(out.key("status").string(status_name(run.status)).end_object(), file, run.name);
    if (!run.shown.empty()) {
      JsonWriter shown = run.applies ? begin_event("test_state", "The state after the run")
                                     : begin_event("test_plan", "The plan of the run");
      send(shown.raw(trim(run.shown)), file, run.name);
    }
    send_diagnostics(run.diagnostics, file, run.name);
  }

  void send_diagnostics(Diagnostics diagnostics, std::string_view file,
                        std::string_view run) const {
    diagnostics.sort();
    for (const Diagnostic& diagnostic : diagnostics) {
      JsonWriter out = render::diagnostic_line(diagnostic);
      send(out, file, run);
    }
  }

  void send(JsonWriter& out, std::string_view file = {}, std::string_view run = {}) const {
    if (!file.empty()) out.key("@testfile").string(file);
    if (!run.empty()) out.key("@testrun").string(run);
    streams_.out(out.end_object().take() + "\n");
  }

  render::Streams streams_;
};

}  // namespace

std::unique_ptr<View> make_json_view(render::Streams streams) {
  return std::make_unique<JsonView>(std::move(streams));
}

}  // namespace loam::testing
