#include "stack/run/workbench.h"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "backend/supervisor.h"
#include "base/file.h"
#include "base/os/program.h"
#include "base/strings.h"
#include "hcl/write.h"
#include "lockfile/lockfile.h"
#include "stack/aws/bootstrap.h"
#include "stack/paths.h"
#include "stack/program.h"
#include "stack/run/outputs.h"
#include "stack/tree/selection.h"
#include "value/json_codec.h"

namespace loam::stack {
namespace {

/// The system refuses to start a program that has a variable of 128 KiB.
constexpr std::size_t longest_variable = 100'000;

/// As the engine reads it from `TF_VAR_`, where all but a string is an expression.
std::string variable_text(const Value& value) {
  if (value.is(TypeKind::string)) return std::string(value.as_string());
  return replace_all(replace_all(value_to_json(value, value.type()), "${", "$${"), "%{", "%%{");
}

bool runs_before_the_copy_exists(std::string_view command) {
  return command == "init-from-module" || command.ends_with("read-config");
}

}  // namespace

Workbench::Workbench(RunContext& context, const Unit& unit, const Section& settings,
                     const CommandLine& command, Transcript& transcript)
    : context_(context),
      unit_(unit),
      settings_(settings),
      terraform_(settings.only("terraform")),
      command_(command),
      transcript_(transcript),
      copy_(WorkingCopy::locate(settings, unit.directory, context.session.options())),
      environment_(context.session.environment(unit.role)) {
  if (environment_.has(backend::run_variable::url)) {
    environment_.variables[backend::run_variable::directory] = copy_.directory;
    environment_.variables[backend::run_variable::unit] = unit.name == "." ? "" : unit.name;
  }
  for (const auto& [name, value] : members_of(settings.value("inputs"))) {
    if (value.is_null()) continue;
    const std::string text = value.is_wholly_known() ? variable_text(value) : "";
    if (value.is_wholly_known() && text.size() <= longest_variable &&
        text.find('\0') == std::string::npos) {
      environment_.variables.emplace("TF_VAR_" + name, text);
    } else {
      other_inputs_[name] = value;
    }
  }
}

Environment Workbench::environment_for(const std::string& command) const {
  Environment environment = environment_;
  const std::string main_command = command_.previews.empty() ? command_.name() : command_.previews;
  for (const Section* extra : terraform_.all("extra_arguments")) {
    if (!extra->lists("commands", command) && !extra->lists("commands", main_command)) continue;
    for (const auto& [name, value] : members_of(extra->value("env_vars")))
      environment.variables[name] = value.as_string();
  }
  return environment;
}

std::vector<std::string> Workbench::arguments_for(const CommandLine& command) const {
  std::vector<std::string> words;
  for (const Section* extra : terraform_.all("extra_arguments")) {
    if (!extra->lists("commands", command.name())) continue;
    for (std::string& word : extra->texts("arguments")) words.push_back(std::move(word));
    for (const std::string& file : extra->texts("required_var_files"))
      words.push_back("-var-file=" + file);
    for (const std::string& file : extra->texts("optional_var_files")) {
      if (file_kind(resolve_path(copy_.directory, file)) != FileKind::missing)
        words.push_back("-var-file=" + file);
    }
  }
  const Section& remote_state = settings_.only("remote_state");
  if (command.name() != "init" || remote_state.has("generate")) return words;
  for (const auto& [name, value] : backend_settings(remote_state)) {
    words.push_back(fmt::format(
        "-backend-config={}={}", name,
        value.is(TypeKind::string) ? std::string(value.as_string()) : hcl::write_literal(value)));
  }
  return words;
}

Job Workbench::job_for(const CommandLine& command) const {
  CommandLine whole = command.with(arguments_for(command));
  if (!command.previews.empty()) {
    // It must show what the apply will do, with the variables and targets of that.
    const std::vector<std::string> extra = arguments_for({{command.previews}});
    if (!CommandLine{{"apply"}}.with(extra).saved_plan()) whole = command.with(extra).preview();
  }
  return {.directory = copy_.directory,
          .environment = environment_for(command.name()),
          .words = std::move(whole.words),
          .inputs = other_inputs_,
          .streams = transcript_.streams()};
}

bool Workbench::run_hook(const Section& hook, const std::string& command) {
  const std::string usual =
      runs_before_the_copy_exists(command) ? unit_.directory : copy_.directory;
  ProcessOptions process{
      hook.texts("execute"),
      hook.has("working_dir") ? resolve_path(unit_.directory, hook.text("working_dir")) : usual,
      environment_for(command)};
  process.environment.variables["TG_CTX_COMMAND"] = command;
  process.environment.variables["TG_CTX_HOOK_NAME"] = hook.label;
  process.environment.variables["TG_CTX_TF_PATH"] = os::own_executable();
  render::Streams streams = transcript_.streams();
  if (hook.is_on("suppress_stdout")) streams.out = [](std::string_view) {};

  std::string cause = "Its execute list is empty.";
  try {
    if (!process.command.empty()) {
      const ExitStatus status = run_program(process, streams, context_.session.cancellation());
      if (status.succeeded()) return true;
      cause = fmt::format("{} ended with {}.", quote(process.command.front()), status.text());
    }
  } catch (const std::system_error& failure) {
    cause = fmt::format("Loam {}.", failure.what());
  }
  Diagnostics problem;
  problem.error("hook-failed"_code, fmt::format("The {} {} failed", hook.type, quote(hook.label)))
      .at(hook.range)
      .because(std::move(cause));
  return transcript_.report(std::move(problem));
}

bool Workbench::run_hooks(std::string_view type, const std::string& command, bool after_failure) {
  bool all_passed = true;
  for (const Section* hook : terraform_.all(type)) {
    if (!hook->lists("commands", command) || !hook->is_on("if", true) ||
        context_.session.cancellation().requested())
      continue;
    const bool is_due = type == "error_hook"
                            ? std::ranges::any_of(hook->texts("on_errors"),
                                                  [&](const std::string& pattern) {
                                                    return transcript_.matches(pattern);
                                                  })
                            : (all_passed && !after_failure) || hook->is_on("run_on_error");
    if (is_due && !run_hook(*hook, command)) all_passed = false;
  }
  return all_passed;
}

int Workbench::between_hooks(const std::string& command, const std::function<int()>& work) {
  const bool may_start =
      run_hooks("before_hook", command, false) && !context_.session.cancellation().requested();
  int status = may_start ? work() : 1;
  // What follows a plan often needs its file, which a preview does not write.
  const bool is_preview = command == "plan" && !command_.previews.empty();
  if (!is_preview && !run_hooks("after_hook", command, !is_success(command, status))) status = 1;
  if (!is_success(command, status)) run_hooks("error_hook", command, true);
  return status;
}

int Workbench::fill_copy() {
  Diagnostics problems;
  const Section& remote_state = settings_.only("remote_state");
  if (copy_.list(context_.session, settings_, unit_.directory, unit_.role, problems) &&
      remote_state.has("backend") && !remote_state.has("generate")) {
    if (const ModuleFacts facts = copy_.facts(context_.session);
        facts.is_complete && !facts.has_backend) {
      problems.error("backend-block-missing"_code, "The module has no backend block")
          .at(remote_state.range)
          .because(
              "Without one these settings have no effect, and the state would stay on this "
              "machine.")
          .fix(
              R"(Add generate = { path = "backend.tf", if_exists = "overwrite_terragrunt" } here.)");
    }
  }
  if (!transcript_.report(std::move(problems))) return 1;
  modules_digest_ = copy_.write();
  return 0;
}

bool Workbench::bootstrap() {
  if (!context_.session.options().bootstrap) return true;
  Diagnostics problems;
  const backend::Site site =
      backend_site(copy_.directory, environment_for("init"), context_.session.cancellation());
  for (const std::string& created :
       bootstrap_backend(settings_.only("remote_state"), site, problems))
    transcript_.say(fmt::format("Created {}.", created));
  return transcript_.report(std::move(problems));
}

std::string Workbench::init_stamp_path() const {
  return backend_site(copy_.directory, environment_for("init"), context_.session.cancellation())
             .data_directory +
         "/loam-init";
}

std::string Workbench::init_stamp(bool with_backend) const {
  std::vector<std::string> parts = arguments_for({{"init"}});
  parts.insert(
      parts.end(),
      {modules_digest_, with_backend ? "backend" : "",
       read_file_if_present(resolve_path(copy_.directory, lockfile::file_name)).value_or("")});
  return source_digest(join(parts, "\n"));
}

void Workbench::keep_lock_file() const {
  const std::string kept = resolve_path(unit_.directory, lockfile::file_name);
  const std::optional<std::string> locks =
      read_file_if_present(resolve_path(copy_.directory, lockfile::file_name));
  if (terraform_.is_on("copy_terraform_lock_file", true) && locks &&
      locks != read_file_if_present(kept))
    replace_file(kept, *locks);
}

int Workbench::prepare() {
  if (Manifest::read(copy_.directory).source != copy_.source) {
    if (between_hooks("init-from-module", [&] { return fill_copy(); }) != 0) return 1;
    // A hook may have put files into the unit's folder.
    if (!terraform_.all("after_hook").empty() && fill_copy() != 0) return 1;
  } else if (fill_copy() != 0) {
    return 1;
  }
  if (!bootstrap()) return 1;

  const std::string name = command_.name();
  if (const auto supervisor = backend::Supervisor::of(environment_, copy_.directory);
      supervisor && name == "plan") {
    supervisor->report_lines(backend::run_route::sources, ingredients_of(unit_, context_.session));
  }
  if (!context_.session.options().auto_init || name == "init" || name == "fmt" || name == "version")
    return 0;
  const std::optional<std::string> stamp = read_file_if_present(init_stamp_path());
  if (stamp == init_stamp(true) || (name == "validate" && stamp == init_stamp(false))) return 0;
  Job init = job_for({{"init"}});
  init.streams.out = [this](std::string_view text) {  // Standard output may be data.
    if (!trim(text).empty()) transcript_.say(std::string(trim(text)));
  };
  // What `providers why` explains may be just why `init` fails.
  const bool explains = name == "providers" && std::ranges::count(command_.words, "why") != 0;
  const int status = run(init);
  return explains ? 0 : status;
}

int Workbench::run(const Job& job) {
  const std::string& name = job.words.front();
  return between_hooks(name, [&] {
    const int status = context_.host.run(job);
    if (status != 0 || (name != "init" && name != "providers")) return status;
    keep_lock_file();
    if (name == "init") {
      create_directories(parent_path(init_stamp_path()));
      replace_file(init_stamp_path(),
                   init_stamp(std::ranges::count(job.words, "-backend=false") == 0));
    }
    return status;
  });
}

}  // namespace loam::stack
