#include <fmt/core.h>

#include "cli/command.h"
#include "cli/state_access.h"
#include "project/schemas.h"
#include "render/state.h"
#include "state/edit.h"

namespace loam::cli {
namespace {

int run_state_show(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.diagnostics;
  const auto address = address::parse_instance(invocation.arguments.operands()[0], diagnostics);
  const auto session = address ? open_state_to_read(invocation) : nullptr;
  if (!session) return 1;
  const state::State& stored = session->state();
  const state::Instance* instance = stored.find(*address);
  if (instance == nullptr || !instance->current) {
    diagnostics.error("state-no-instance"_code, "No instance found for the given address!")
        .because(fmt::format("The state has no current object at {}.", address->text()))
        .fix(state::suggest_address(stored, {address->module, address->resource, address->key}));
    return 1;
  }
  // Only this instance, so that only its schema is loaded.
  state::State shown{.written_by = stored.written_by};
  shown.put(*address, stored.resources.at(address->whole()).provider, *instance);
  const auto schemas = project::state_schemas(invocation.project(), shown, diagnostics);
  if (!schemas) return 1;
  invocation.print_data(
      render::instance_text(shown, *address, *schemas, invocation.view_options(), diagnostics));
  return 0;
}

}  // namespace

Command state_show_command() {
  return {.summary = "Show one resource instance",
          .description = "Shows the attributes that the state has for one instance.",
          .example = "loam state show 'aws_instance.web[0]'",
          .operands = "ADDRESS",
          .min_operands = 1,
          .max_operands = 1,
          .flags = combine({sensitive_flags(), state_reading_flags(), variable_flags()}),
          .run = run_state_show};
}

}  // namespace loam::cli
