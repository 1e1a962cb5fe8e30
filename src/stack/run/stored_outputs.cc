#include "stack/run/stored_outputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/strings.h"
#include "stack/copy/working_copy.h"
#include "stack/run/outputs.h"
#include "stack/run/settle.h"
#include "stack/run/workbench.h"
#include "value/json_codec.h"

namespace loam::stack {
namespace {

/// Whether `remote_state` alone says where the state is, and how to read it.
bool is_directly_readable(const Unit& unit, const Environment& environment) {
  const Section& remote_state = unit.draft.merged.only("remote_state");
  const Section& terraform = unit.draft.merged.only("terraform");
  const auto sets_backend = [](const std::string& arguments) {
    return arguments.find("-backend") != std::string::npos;
  };
  if (sets_backend(environment.get("TF_CLI_ARGS_init"))) return false;
  const auto has_a_say = [&](const Section& block) {
    if (!block.lists("commands", "init") && !block.lists("commands", "output")) return false;
    return block.type == "before_hook" || block.has("env_vars") ||
           std::ranges::any_of(block.texts("arguments"), sets_backend);
  };
  return remote_state.has("generate") && !remote_state.has("encryption") &&
         !remote_state.is_on("disable_dependency_optimization") &&
         remote_state.value("generate").get("if_exists").as_string() != "skip" &&
         remote_state.as_value().is_wholly_known() && terraform.value("source").is_known() &&
         std::ranges::none_of(terraform.sections, has_a_say);
}

/// Needs no source, no `init` and no provider. Nothing if it fails, as for an encrypted state.
std::optional<Value> read_directly(Session& session, const Unit& unit) {
  const Section& remote_state = unit.draft.merged.only("remote_state");
  const backend::Site site = backend_site(
      WorkingCopy::locate(unit.draft.merged, unit.directory, session.options()).directory,
      session.environment(unit.role), session.cancellation());
  const std::string type = remote_state.text("backend");
  if (type == "remote") return std::nullopt;  // Its host has to be discovered.
  Diagnostics problems;
  const auto state =
      backend::read_remote_state(site, type, object_of(backend_settings(remote_state)),
                                 backend::current_workspace(site), problems);
  if (state) return outputs_of(*state);
  // A local state may yet have to be copied from the unit's folder.
  return problems.has_errors() || type == "local" ? std::nullopt : std::optional(object_of({}));
}

/// From what `output -json` prints.
std::optional<Value> outputs_from_json(std::string_view text) {
  const auto document = JsonDocument::parse(text);
  if (!document) return std::nullopt;
  std::map<std::string, Value> outputs;
  for (const Json& output : document->root().children()) {
    const Expected<Type> type = type_from_json(output["type"]);
    const ValueResult value = value_from_json(output["value"], type ? *type : Type());
    if (!value) return std::nullopt;
    outputs[std::string(output.key())] =
        value->marked(output["sensitive"].is_true() ? Marks::sensitive : Marks::none);
  }
  return object_of(outputs);
}

}  // namespace

Value read_stored_outputs(RunContext& context, const Unit& unit, const Range& range,
                          Diagnostics& diagnostics) {
  if (is_directly_readable(unit, context.session.options().environment)) {
    if (std::optional<Value> outputs = read_directly(context.session, unit))
      return *std::move(outputs);
  }
  const CommandLine command{{"output", "-json"}};
  const render::Streams shown = context.host.streams(unit.name);
  Transcript transcript({shown.err, shown.err}, context.host.view_options());
  Diagnostics problems;
  const std::optional<Settled> settled = settle_unit(context, unit, command, problems);
  if (transcript.report(std::move(problems)) && settled) {
    transcript.conceal(settled->secrets);
    Workbench bench(context, unit, settled->settings, command, transcript);
    std::string printed;
    if (bench.prepare() == 0) {
      Job job = bench.job_for(command);
      job.streams.out = [&](std::string_view text) { printed += text; };
      if (context.host.run(job) != 0) printed.clear();
    }
    if (std::optional<Value> outputs = outputs_from_json(printed)) return *std::move(outputs);
  }
  diagnostics.error("dependency-unreadable"_code, "Cannot read a dependency's outputs")
      .at(range)
      .because(fmt::format("Reading the state of {} failed, as shown above.", quote(unit.name)))
      .fix("Mend that unit until \"loam output\" works in its folder.");
  return Value::unknown();
}

}  // namespace loam::stack
