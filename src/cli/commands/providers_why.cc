#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/strings.h"
#include "cli/command.h"
#include "install/explanation.h"

namespace loam::cli {
namespace {

std::string place_of_reason(const install::Reason& reason) {
  if (reason.range) return reason.range.place();
  return std::string(reason.kind == "lock" ? lockfile::file_name : "the state");
}

std::string explanations_text(const install::Explanations& all) {
  std::string out;
  for (const auto& [provider, explanation] : all) {
    out += fmt::format("{}{} {}\n  The host is {}.\n", out.empty() ? "" : "\n", provider.text(),
                       explanation.version.empty() ? "(no version is locked)" : explanation.version,
                       explanation.host_reason);
    std::size_t width = 0;
    for (const install::Reason& reason : explanation.reasons) {
      width = std::max(width, place_of_reason(reason).size());
    }
    for (const install::Reason& reason : explanation.reasons) {
      out += fmt::format("  {:{}}  {}\n", place_of_reason(reason), width, reason.text);
      for (const std::string& object : reason.objects) {
        out += fmt::format("  {:{}}    {}\n", "", width, object);
      }
    }
  }
  return all.empty() ? "Nothing here needs a provider.\n" : out;
}

void write_reason(JsonWriter& out, const install::Reason& reason) {
  out.begin_object().key("kind").string(reason.kind).key("text").string(reason.text);
  if (const Range& range = reason.range) {
    out.key("file").string(range.file->name());
    out.key("line").integer(range.file->position(range.begin).line);
  }
  if (!reason.objects.empty()) {
    out.key("objects").begin_array();
    for (const std::string& object : reason.objects) out.string(object);
    out.end_array();
  }
  out.end_object();
}

std::string explanations_json(const install::Explanations& all) {
  JsonWriter out;
  out.begin_object().key("format_version").string("1.0").key("providers").begin_array();
  for (const auto& [provider, explanation] : all) {
    out.begin_object().key("source").string(provider.text()).key("version");
    explanation.version.empty() ? out.null() : out.string(explanation.version);
    out.key("host_reason").string(explanation.host_reason).key("names").begin_array();
    for (const std::string& name : explanation.names) out.string(name);
    out.end_array().key("reasons").begin_array();
    for (const install::Reason& reason : explanation.reasons) write_reason(out, reason);
    out.end_array().end_object();
  }
  return out.end_array().end_object().take() + '\n';
}

int run_providers_why(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.diagnostics;
  project::Project& project = invocation.project();
  const auto session = project.open_state({}, diagnostics);
  const config::Config* tree = session ? project.config(&session->state(), diagnostics) : nullptr;
  const lockfile::Locks* locks = tree != nullptr ? project.locks(diagnostics) : nullptr;
  if (locks == nullptr) return 1;

  install::Explanations all = install::explain_providers(*tree, *locks, session->state());
  for (const std::string& wanted : invocation.arguments.operands()) {
    std::vector<std::string> known;
    for (const auto& entry : all) known.push_back(entry.first.type);
    std::erase_if(all, [&](const auto& entry) { return !install::answers_to(entry, wanted); });
    if (!all.empty()) continue;
    diagnostics.error("provider-not-used"_code, "Unknown provider")
        .because(fmt::format("No module, lock entry or stored object has {}.", quote(wanted)))
        .fix(did_you_mean(wanted, known, "Leave out the name to see them all."));
  }
  invocation.print_data(invocation.arguments.on("json") ? explanations_json(all)
                                                        : explanations_text(all));
  return 0;
}

}  // namespace

Command providers_why_command() {
  return {.summary = "Explain the source and version of each provider",
          .description =
              "Shows the source and version chosen for each provider, with every file and line, "
              "lock entry and stored object that asks for it. NAME is a local name or a source.",
          .example = "loam providers why aws",
          .operands = "[NAME]",
          .max_operands = 1,
          .flags = combine({{switch_flag("json", "Print JSON.")}, variable_flags()}),
          .run = run_providers_why};
}

}  // namespace loam::cli
