#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <vector>

#include "base/os/nameless_file.h"
#include "base/os/streams.h"
#include "base/process.h"
#include "base/strings.h"
#include "codegen/codegen.h"
#include "codegen/program/emitted.h"
#include "codegen/settings.h"

namespace loam::codegen {
namespace {

struct ProgramOutcome {
  std::string failure;  // What went wrong, to follow the command in a sentence.
  std::string printed;
  std::string record;
};

/// Ends with the process, though a helper that it left running may still hold the pipe.
std::string output_until_exit(Process& process) {
  constexpr std::chrono::milliseconds patience{50};
  const int pipe = process.output().get();
  std::array<char, 16384> buffer{};
  std::string printed;
  for (bool has_ended = false;;) {
    if (os::wait_for_input({pipe}, has_ended ? std::chrono::milliseconds() : patience).front()) {
      const std::optional<std::string_view> piece = os::read_some(pipe, buffer);
      if (piece == "") return printed;
      printed += piece.value_or("");
    } else if (has_ended) {
      return printed;
    } else {
      has_ended = process.wait_for({}).has_value();
    }
  }
}

ProgramOutcome execute_program(const Settings& settings, const std::string& directory,
                               Environment environment, const Cancellation& cancellation) {
  const os::NamelessFile record = os::make_nameless_file();  // It may hold secrets.
  environment.variables["LOAM_PROGRAM_RECORD"] = record.path;
  environment.variables["PWD"] = directory;
  environment.variables.try_emplace("PYTHONDONTWRITEBYTECODE", "1");

  std::optional<Process> process;
  try {
    process.emplace(ProcessOptions{.command = settings.command,
                                   .directory = directory,
                                   .environment = std::move(environment),
                                   .merge_errors = true,
                                   .own_group = true});
  } catch (const std::system_error& failure) {
    return {.failure = "could not be started: " + failure.code().message()};
  }
  const Cancellation::Subscription stop(cancellation, [&] { process->kill(); });
  ProgramOutcome outcome{.printed = output_until_exit(*process)};
  const ExitStatus status = process->wait();
  outcome.record = read_all(record.descriptor.get(), "the program's declarations");
  if (cancellation.requested()) {
    outcome.failure = "was interrupted";
  } else if (!status.succeeded()) {
    outcome.failure = "ended with " + status.text();
  } else if (outcome.record.empty()) {
    // Taking this for an empty configuration would plan to destroy everything.
    outcome.failure = "ended without having loaded a Loam SDK";
  }
  return outcome;
}

std::string without_secrets(std::string text, const Record& record) {
  // A key or certificate is often printed with its line breaks escaped or indented.
  constexpr std::size_t shortest_hidden_line = 8;
  std::vector<std::string_view> hidden;
  for (const auto& [name, secret] : record.secrets) {
    if (!secret.empty()) hidden.emplace_back(secret);
    for (const std::string_view line : split(secret, '\n')) {
      if (trim(line).size() >= shortest_hidden_line) hidden.push_back(trim(line));
    }
  }
  // The longest first, or a secret that holds another would be hidden only in part.
  std::ranges::sort(hidden, [](auto a, auto b) { return a.size() > b.size(); });
  for (const std::string_view part : hidden) text = replace_all(text, part, "(sensitive value)");
  return text;
}

void report_program_failure(const Settings& settings, const ProgramOutcome& outcome,
                            ProgramSources& sources, Diagnostics& diagnostics) {
  std::string cause = fmt::format("{} {}.", quote(join(settings.command, " ")), outcome.failure);
  if (const std::string_view printed = trim(outcome.printed); !printed.empty()) {
    cause += " It printed:\n\n  " + replace_all(printed, "\n", "\n  ");
  }
  const Range blamed = sources.range_of(sources.blamed_in(outcome.printed));
  diagnostics.error("program-failed"_code, "The program failed")
      .at(blamed ? blamed : settings.command_range)
      .because(std::move(cause))
      .fix(
          "Correct the program. If its SDK lacks something, run \"loam init -program=false\" and "
          "\"loam sdk generate\".");
}

}  // namespace

bool check_emitted(const std::string& directory, Diagnostics& diagnostics) {
  const std::optional<Settings> settings = load_settings(directory, diagnostics);
  if (!settings) return false;
  if (settings->command.empty() ||
      file_kind(resolve_path(directory, emitted_file)) == FileKind::regular) {
    return true;
  }
  diagnostics.error("program-never-ran"_code, "The program's configuration is missing")
      .at(settings->command_range)
      .because(fmt::format("There is no {} to use instead of running the program.", emitted_file))
      .fix("Leave out -program=false, or run \"loam sdk emit\" first.");
  return false;
}

std::optional<ProgramRun> run_program(project::Options& options, const Cancellation& cancellation,
                                      Diagnostics& diagnostics) {
  const std::string& directory =
      options.module_directory.empty() ? options.directory : options.module_directory;
  const std::optional<Settings> settings = load_settings(directory, diagnostics);
  if (!settings) return std::nullopt;
  if (settings->command.empty()) return ProgramRun{};

  const std::string path = resolve_path(directory, emitted_file);
  const std::optional<std::string> earlier = read_file_if_present(path);
  if (earlier && !is_emitted_text(*earlier)) {
    diagnostics.error("program-would-overwrite"_code, "File in the way")
        .at(settings->command_range)
        .because(fmt::format("The program's configuration goes into {}, which Loam did not write.",
                             emitted_file))
        .fix("Rename that file.");
    return std::nullopt;
  }

  ProgramOutcome outcome = execute_program(*settings, directory, options.environment, cancellation);
  ProgramSources sources(directory);
  Diagnostics problems;
  const Record record = read_record(outcome.record, sources, problems);
  outcome.printed = without_secrets(std::move(outcome.printed), record);
  if (!outcome.failure.empty()) {
    report_program_failure(*settings, outcome, sources, diagnostics);
    return std::nullopt;
  }
  const std::string text = emitted_text(record, problems);
  if (problems.has_errors()) {
    diagnostics.append(std::move(problems));
    return std::nullopt;
  }
  if (earlier != text) replace_file(path, text);
  for (const auto& [name, secret] : record.secrets) options.inputs[name] = Value::string(secret);
  return ProgramRun{true, earlier != text, join(settings->command, " "),
                    std::move(outcome.printed)};
}

}  // namespace loam::codegen
