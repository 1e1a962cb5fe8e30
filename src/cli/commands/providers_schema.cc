#include "cli/command.h"
#include "project/schemas.h"

namespace loam::cli {
namespace {

int run_providers_schema(Invocation& invocation) {
  if (!invocation.arguments.on("json")) {
    invocation.diagnostics.error("schema-needs-json"_code, "The -json flag is required")
        .because("Schemas are printed only as JSON.")
        .fix("Run \"loam providers schema -json\".");
    return 1;
  }
  const auto schemas = project::provider_schemas(invocation.project(), invocation.diagnostics);
  invocation.flush_diagnostics_to_stderr();
  if (schemas) invocation.terminal.out(provider::schemas_json(*schemas) + "\n");
  return 0;
}

}  // namespace

Command providers_schema_command() {
  return {.summary = "Print the providers' schemas",
          .description =
              "Prints the settings, resource types and functions of every provider that the "
              "configuration or the state uses.",
          .example = "loam providers schema -json",
          .flags = combine({{switch_flag("json", "Print JSON. Required.")}, variable_flags()}),
          .run = run_providers_schema};
}

}  // namespace loam::cli
