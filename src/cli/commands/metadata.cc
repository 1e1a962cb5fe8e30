#include <fmt/core.h>

#include <map>

#include "base/json.h"
#include "cli/command.h"
#include "cli/shell/man_page.h"
#include "functions/library.h"
#include "value/json_codec.h"

namespace loam::cli {
namespace {

void write_function_parameter(JsonWriter& out, const hcl::Parameter& parameter) {
  out.begin_object().key("name").string(parameter.name);
  if (parameter.allow_null) out.key("is_nullable").boolean(true);
  write_type(out.key("type"), parameter.type);
  out.end_object();
}

void write_function_signature(JsonWriter& out, const hcl::Function& function) {
  out.begin_object().key("description").string(function.description);
  write_type(out.key("return_type"), function.returns);
  if (!function.parameters.empty()) {
    out.key("parameters").begin_array();
    for (const hcl::Parameter& parameter : function.parameters) {
      write_function_parameter(out, parameter);
    }
    out.end_array();
  }
  if (function.variadic)
    write_function_parameter(out.key("variadic_parameter"), *function.variadic);
  out.end_object();
}

int run_metadata_functions(Invocation& invocation) {
  if (!invocation.arguments.on("json")) {
    invocation.diagnostics.error("metadata-needs-json"_code, "The -json flag is required")
        .because("JSON is the only form in which this command prints signatures.")
        .fix(fmt::format("Run \"{} metadata functions -json\".", invocation.program));
    return 1;
  }
  const functions::Library library({});
  std::map<std::string, const hcl::Function*> by_name;
  for (const hcl::Function* function : library.all()) {
    by_name[function->name] = by_name["core::" + function->name] = function;
  }
  JsonWriter out;
  out.begin_object().key("format_version").string("1.0").key("function_signatures").begin_object();
  for (const auto& [name, function] : by_name) write_function_signature(out.key(name), *function);
  out.end_object().end_object();
  invocation.terminal.out(out.take() + "\n");
  return 0;
}

}  // namespace

Command metadata_functions_command() {
  return {.summary = "Show the signatures of the built-in functions",
          .description =
              "Prints the name, parameters, result type and description of every built-in "
              "function, for editors and other tools.",
          .example = "loam metadata functions -json",
          .flags = {switch_flag("json", "Print JSON. Required.")},
          .run = run_metadata_functions};
}

Command metadata_man_command() {
  return {.summary = "Print the man page",
          .description = "Prints loam(1), with every command and option, in the format of man.",
          .example = "loam metadata man | man -l -",
          .run = [](Invocation& invocation) {
            invocation.terminal.out(man_page());
            return 0;
          }};
}

}  // namespace loam::cli
