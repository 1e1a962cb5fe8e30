#include <fmt/core.h>

#include "render/diagnostics.h"
#include "render/text.h"
#include "testing/results.h"

namespace loam::testing {
namespace {

/// XML cannot hold control characters at all, so they become their pictures.
std::string xml_escaped(std::string_view text) {
  std::string out;
  for (const char c : render::printable(text)) {
    switch (c) {
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '&': out += "&amp;"; break;
      case '"': out += "&quot;"; break;
      default: out += c;
    }
  }
  return out;
}

std::string junit_outcome(const RunResult& run) {
  std::string details;
  std::string message;
  for (const Diagnostic& diagnostic : run.diagnostics) {
    details += xml_escaped(render::diagnostic_text(diagnostic, {}));
    if (message.empty() && diagnostic.is_error()) {
      message = xml_escaped(run.status == Status::fail ? diagnostic.detail : diagnostic.summary);
    }
  }
  if (run.status == Status::skip) return "      <skipped/>\n";
  if (run.status == Status::pass) {
    return details.empty() ? "" : fmt::format("      <system-err>{}</system-err>\n", details);
  }
  return fmt::format("      <{0} message=\"{1}\">{2}</{0}>\n",
                     run.status == Status::fail ? "failure" : "error", message, details);
}

}  // namespace

std::string junit_xml(std::span<const FileResult> files) {
  std::string out = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const FileResult& file : files) {
    const Summary summary = Summary::of({&file, 1});
    const std::string name = xml_escaped(file.name);
    out += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" skipped=\"{}\" failures=\"{}\" errors=\"{}\">\n",
        name, file.runs.size(), summary.skipped, summary.failed, summary.errored);
    for (const RunResult& run : file.runs) {
      out += fmt::format(
          "    <testcase name=\"{}\" classname=\"{}\" time=\"{:.3f}\">\n{}    </testcase>\n",
          xml_escaped(run.name), name, run.duration.count(), junit_outcome(run));
    }
    out += "  </testsuite>\n";
  }
  return out + "</testsuites>\n";
}

}  // namespace loam::testing
