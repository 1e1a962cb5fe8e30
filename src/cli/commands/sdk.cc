#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "cli/command.h"
#include "cli/program.h"
#include "codegen/program/emitted.h"
#include "codegen/sdk/find.h"
#include "codegen/sdk/operations.h"

namespace loam::cli {
namespace {

/// `NAME=SOURCE`, and the version that `-module-version` gives for that name.
void read_module_flags(Invocation& invocation, codegen::SdkSettings& request) {
  const auto refuse = [&](std::string cause) {
    invocation.diagnostics.error("invalid-module-flag"_code, "Invalid module option")
        .because(std::move(cause))
        .fix(
            "Write -module=vpc=SOURCE, and for a registry's module also "
            "-module-version=vpc=1.2.0.");
  };
  for (const std::string_view flag : {"module", "module-version"}) {
    for (const std::string& given : invocation.arguments.all(flag)) {
      const std::size_t equals = given.find('=');
      if (equals == std::string::npos || equals + 1 == given.size()) {
        return refuse(fmt::format("-{} takes a name, an equals sign and a value.", flag));
      }
      const std::string name = given.substr(0, equals);
      const auto named = std::ranges::find(request.modules, name, &codegen::ModuleSource::name);
      if (flag == "module") {
        request.modules.push_back({name, given.substr(equals + 1)});
      } else if (named != request.modules.end()) {
        named->version = given.substr(equals + 1);
      } else {
        return refuse(fmt::format("No -module option names {}.", quote(name)));
      }
    }
  }
}

/// Empty after an error.
std::vector<codegen::SdkSettings> requested_sdks(Invocation& invocation,
                                                 const std::optional<codegen::Settings>& settings) {
  codegen::SdkSettings request{.language = invocation.arguments.text("language"),
                               .directory = invocation.arguments.text("out")};
  for (const std::string& list : invocation.arguments.all("only")) {
    for (const std::string_view pattern : split(list, ','))
      request.only.emplace_back(trim(pattern));
  }
  read_module_flags(invocation, request);
  if (!settings || invocation.failed()) return {};
  return codegen::choose_sdks(invocation.directory, *settings, std::move(request),
                              invocation.diagnostics);
}

int run_sdk_generate(Invocation& invocation) {
  const auto settings = codegen::load_settings(invocation.directory, invocation.diagnostics);
  const std::vector<codegen::SdkSettings> sdks = requested_sdks(invocation, settings);
  return !sdks.empty() && generate_and_report(invocation, sdks) ? 0 : 1;
}

int run_sdk_check(Invocation& invocation) {
  const auto settings = codegen::load_settings(invocation.directory, invocation.diagnostics);
  const std::vector<codegen::SdkSettings> sdks = requested_sdks(invocation, settings);
  codegen::check_sdks(invocation.project(), sdks, invocation.diagnostics);
  if (invocation.failed()) return 1;
  for (const codegen::SdkSettings& sdk : sdks) {
    invocation.terminal.out(
        fmt::format("The {} SDK in {} is up to date.\n", sdk.language, sdk.directory));
  }
  return 0;
}

int run_sdk_emit(Invocation& invocation) {
  project::Options options = invocation.project().options();
  const auto run = codegen::run_program(options, invocation.cancellation, invocation.diagnostics);
  if (!run) return 1;
  if (!run->ran) {
    invocation.diagnostics.error("no-program"_code, "No program")
        .because("This folder has no loam.hcl with a program block.")
        .fix(R"(Add one: program { command = ["python3", "main.py"] })");
    return 1;
  }
  invocation.terminal.err(run->printed);
  invocation.terminal.out(fmt::format("{} {}.\n", codegen::emitted_file,
                                      run->changed ? "has been written" : "is up to date"));
  return 0;
}

}  // namespace

Command sdk_generate_command() {
  const Flags own{
      text_flag("language", "NAME", "python, typescript or go."),
      text_flag("out", "DIR", "The SDK's folder; by default \"sdk\"."),
      text_flag("only", "PATTERNS",
                "Only these types or providers, with commas between them. A * matches any text."),
      text_flag("module", "NAME=SOURCE", "Also generate a type for this module. May be repeated."),
      text_flag("module-version", "NAME=VERSION", "The version of a module from a registry.")};
  return {.summary = "Generate typed SDKs for Python, TypeScript or Go",
          .description =
              "Generates a package from the schemas of the locked providers, and from the "
              "variables and outputs of modules. Without options, regenerates the SDKs that "
              "loam.hcl names or that lie below this folder. Needs \"loam init\".",
          .example = "loam sdk generate -language=python -only='aws_vpc,aws_subnet*'",
          .flags = own,
          .run = run_sdk_generate};
}

Command sdk_check_command() {
  return {.summary = "Check that the generated SDKs are up to date",
          .description =
              "Fails if \"loam sdk generate\" would change a file, and names the files and the "
              "cause. It writes nothing. Needs \"loam init\".",
          .example = "loam sdk check",
          .flags = {text_flag("language", "NAME", "Check only the SDKs in this language."),
                    text_flag("out", "DIR", "Check only the SDK in this folder.")},
          .run = run_sdk_check};
}

Command sdk_emit_command() {
  return {.summary = "Run the program, and write its configuration",
          .description =
              "Runs the program that loam.hcl names and writes program.tf.json, as \"loam plan\" "
              "does first. OpenTofu and Terraform can run that file.",
          .example = "loam sdk emit",
          .run = run_sdk_emit};
}

}  // namespace loam::cli
