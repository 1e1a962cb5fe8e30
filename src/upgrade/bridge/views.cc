#include <fmt/core.h>

#include "base/json.h"
#include "base/strings.h"
#include "render/diagnostics.h"
#include "render/text.h"
#include "upgrade/bridge/bridge.h"

namespace loam::upgrade::bridge {
namespace {

void write_strings(JsonWriter& out, std::string_view key, const std::vector<std::string>& items) {
  out.key(key).begin_array();
  for (const std::string& item : items) out.string(item);
  out.end_array();
}

std::string fit_text(const Selection& selection) {
  if (selection.fit == Fit::unknown) return "not known";
  if (selection.fit == Fit::lacks_methods) {
    return "no: the SDK lacks " + join(selection.missing_methods, ", ");
  }
  if (selection.first_misfit.empty()) return "yes";
  return fmt::format("yes, until {} demands {}", selection.first_misfit,
                     join(selection.later_methods, ", "));
}

void write_selection(JsonWriter& out, const Selection& selection) {
  const auto text = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) out.key(key).string(value);
  };
  out.begin_object();
  text("file", selection.file);
  text("bridge", selection.bridge);
  text("pf", selection.pf);
  text("sdk", selection.sdk);
  text("protocol", selection.protocol);
  text("protocol_required_by", selection.protocol_required_by);
  out.key("fits");
  if (selection.fit == Fit::unknown) {
    out.null();
  } else {
    out.boolean(selection.fit == Fit::fits);
  }
  write_strings(out, "missing_methods", selection.missing_methods);
  text("first_misfit", selection.first_misfit);
  out.end_object();
}

}  // namespace

std::string report_text(const Report& report) {
  std::string text;
  for (const auto& [name, changes] : report.files) {
    text += name + "\n";
    for (const std::string& change : changes) text += fmt::format("  {}\n", change);
  }
  for (const Selection& selection : report.selections) {
    text += fmt::format("{}For {} Go selects:\n", text.empty() ? "" : "\n", selection.file);
    const auto row = [&](std::string_view label, const std::string& value) {
      if (!value.empty()) text += fmt::format("  {:<12} {}\n", label, value);
    };
    row("bridge", selection.bridge);
    row("pf", selection.pf);
    row("SDK", selection.sdk);
    row("protocol", selection.protocol);
    row("required by", selection.protocol_required_by);
    if (!selection.sdk.empty()) row("SDK fits", fit_text(selection));
  }
  return render::printable(text);
}

std::string report_json(const Report& report, const Diagnostics& diagnostics) {
  JsonWriter out(JsonWriter::Style::indented);
  out.begin_object().key("format_version").string("1.0");
  out.key("ok").boolean(!diagnostics.has_errors()).key("selections").begin_array();
  for (const Selection& selection : report.selections) write_selection(out, selection);
  out.end_array().key("files").begin_array();
  for (const auto& [name, changes] : report.files) {
    out.begin_object().key("name").string(name);
    write_strings(out, "changes", changes);
    out.end_object();
  }
  out.end_array().key("diagnostics").begin_array();
  for (const Diagnostic& diagnostic : diagnostics) render::write_diagnostic(out, diagnostic);
  return out.end_array().end_object().take() + "\n";
}

}  // namespace loam::upgrade::bridge
