#include "cli/dispatch.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/strings.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/units/flags.h"
#include "cli/units/run.h"

namespace loam::cli {
namespace {

using Words = std::vector<std::string>;

constexpr int status_no_command = 127;

bool is_help_word(std::string_view word) {
  return word == "-help" || word == "--help" || word == "-h";
}

bool is_version_word(std::string_view word) {
  return word == "-version" || word == "--version" || word == "-v";
}

void change_directory(Invocation& invocation, std::string_view option) {
  const std::size_t equals = option.find('=');
  const std::string_view given = equals == std::string_view::npos ? "" : option.substr(equals + 1);
  const std::string target = invocation.path(given);
  if (!given.empty() && file_kind(target) == FileKind::directory) {
    invocation.enter(target);
    return;
  }
  invocation.diagnostics.error("invalid-chdir"_code, "Invalid -chdir option")
      .because(given.empty() ? "It names no folder."
                             : fmt::format("{} is no folder.", quote(given)))
      .fix("Write it as -chdir=DIR, before the command.");
}

/// Acts on the options before the command and removes them. `-help` and the view flags move
/// behind the command, where they mean the same.
void take_global_options(Invocation& invocation, Words& words) {
  const auto first = std::ranges::find_if(words, [](auto& word) { return !word.starts_with('-'); });
  const Words options(words.begin(), first);
  words.erase(words.begin(), first);
  for (const std::string& option : options) {
    if (option.starts_with("-chdir") || option.starts_with("--chdir")) {
      change_directory(invocation, option);
    } else if (is_version_word(option)) {
      words.insert(words.begin(), "version");
    } else {
      words.insert(std::ranges::find(words, "--"), option);
    }
  }
}

/// Removes the command's one or two words. Empty if there are none.
std::string take_command_name(Words& words) {
  std::string name;
  while (!words.empty() && !words.front().starts_with('-') &&
         (name.empty() || is_command_group(name))) {
    std::string longer = name.empty() ? words.front() : fmt::format("{} {}", name, words.front());
    if (find_command(name) != nullptr && find_command(longer) == nullptr) break;  // An operand.
    name = std::move(longer);
    words.erase(words.begin());
  }
  return name;
}

/// The other names that OpenTofu has for some commands.
std::string without_alias(std::string name, Words& words) {
  if (name == "state ls") return "state list";
  if (name == "state move") return "state mv";
  if (name == "state remove") return "state rm";
  if (name != "env" || words.empty()) return name;
  for (const std::string_view verb : {"list", "new", "select", "delete"}) {
    if (words.front() != verb) continue;
    words.erase(words.begin());
    return fmt::format("workspace {}", verb);
  }
  return name;
}

void report_unknown_command(const std::string& name, Diagnostics& diagnostics) {
  const std::string_view advice = name == "env" ? "Use \"loam workspace\", which took its place."
                                  : name == "run-all" ? "Write it as: loam run --all COMMAND"
                                  : name.ends_with("autocomplete")
                                      ? "For completion in a shell, see \"loam completion -help\"."
                                      : "Run \"loam -help\" for the list of commands.";
  Words known;
  for (const CommandEntry& entry : command_table()) {
    known.emplace_back(entry.name);
    known.emplace_back(split(entry.name, ' ').front());
  }
  diagnostics.error("unknown-command"_code, "Unknown command")
      .because(fmt::format("Loam has no command {}.", quote(name)))
      .fix(did_you_mean(name, known, advice));
}

/// `TF_CLI_ARGS_name`, then `TF_CLI_ARGS`, go before what was typed, which therefore wins.
void add_environment_words(Invocation& invocation, const std::string& name, Words& words) {
  const std::string suffix = replace_all(replace_all(name, " ", "_"), "-", "_");
  for (const std::string& variable : {std::string("TF_CLI_ARGS"), "TF_CLI_ARGS_" + suffix}) {
    if (const auto extra = split_words(invocation.environment.get(variable))) {
      words.insert(words.begin(), extra->begin(), extra->end());
      continue;
    }
    invocation.diagnostics.error("malformed-cli-args"_code, fmt::format("Invalid {}", variable))
        .because("It ends inside quotes or after a backslash.")
        .fix("Quote its arguments as a shell would.");
  }
}

/// For a command that takes none: the flag that an operand was probably meant for.
std::string stray_operand_fix(const Command& command, const std::string& operand) {
  const auto has_flag = [&](std::string_view name) {
    return std::ranges::count(command.flags, name, &Flag::name) != 0;
  };
  if (has_flag("var-file") && (operand.ends_with(".tfvars") || operand.ends_with(".tfvars.json"))) {
    return "To read variables from it, write -var-file= before it.";
  }
  if (operand.starts_with("\u2013") || operand.starts_with("\u2014"))
    return "It starts with a typographic dash. Type it again with a plain hyphen.";
  if (has_flag("var") && operand.starts_with('='))
    return "Write -var NAME=VALUE with no space around the equals sign.";
  if (has_flag("var") && operand.find('=') != std::string::npos) {
    return "To set a variable, write -var before it.";
  }
  if (has_flag("out") && operand.ends_with("plan"))
    return "To save the plan, write -out= before it.";
  return "To work in another folder, put -chdir=DIR before the command.";
}

void check_operands(const std::string& name, const Command& command, const Words& operands,
                    Diagnostics& diagnostics) {
  const std::string usage =
      fmt::format("Write it as: loam {} [options] {}", name, command.operands);
  if (operands.size() < command.min_operands) {
    diagnostics.error("missing-operand"_code, "Missing command line argument")
        .because(fmt::format("This command needs {}.", command.operands))
        .fix(usage);
  } else if (operands.size() > command.max_operands) {
    const std::string& extra = operands[command.max_operands];
    const bool is_flag = extra.starts_with('-');
    if (is_flag && !command.flags.empty() && std::ranges::all_of(command.flags, &Flag::anywhere)) {
      // Its place is not the problem, so let the parser say that there is no such flag.
      static_cast<void>(Arguments::parse(command.flags, Words{extra}, diagnostics));
      if (diagnostics.has_errors()) return;
    }
    diagnostics.error("extra-operand"_code, std::string(command.extra_operand_summary))
        .because(is_flag ? fmt::format("{} comes after an argument, where options have ended.",
                                       quote(split(extra, '=').front()))
                         : fmt::format("There is no place for {}.", quote(extra)))
        .fix(command.max_operands == 0 && !is_flag ? stray_operand_fix(command, extra)
                                                   : std::string(trim(usage)));
  }
}

/// OpenTofu passes over any other value in silence, so a slip cannot be an error.
void warn_of_unknown_value(Invocation& invocation, std::string_view flag, const Words& known) {
  const std::string value = invocation.arguments.text(flag);
  if (value.empty() || std::ranges::count(known, value) != 0) return;
  invocation.diagnostics.warning("unknown-flag-value"_code, "Option has no effect")
      .because(fmt::format("{} means nothing to -{}.", quote(value), flag))
      .fix(fmt::format("Give {}.", join(known, " or ")));
}

int run_command(Invocation& invocation, const CommandEntry& entry, Words words) {
  const std::string name(entry.name);
  const Command command = entry.declare();
  if (std::any_of(words.begin(), std::ranges::find(words, "--"), is_help_word)) {
    invocation.terminal.out(command_help(name, command));
    return 0;
  }
  if (is_for_units(invocation, name, command.flags, words)) {
    const auto name_words = split(name, ' ');
    words.insert(words.begin(), name_words.begin(), name_words.end());
    return run_command(invocation, *find_command("run"), std::move(words));
  }
  if (command.wraps_command) {
    words = own_flags_first(command.flags, words);
  } else if (name != "completion") {  // Shells run it, whatever TF_CLI_ARGS holds for the rest.
    add_environment_words(invocation, name, words);
  }
  invocation.arguments =
      Arguments::parse(combine({command.flags, view_flags()}), words, invocation.diagnostics);
  invocation.json_events = command.json_events && invocation.arguments.on("json");
  if (invocation.failed()) return 1;
  check_operands(name, command, invocation.arguments.operands(), invocation.diagnostics);
  warn_of_unknown_value(invocation, "deprecation", {"module:all", "module:local", "module:none"});
  warn_of_unknown_value(invocation, "lockfile", {"readonly"});
  if (invocation.failed()) return 1;
  invocation.log().core(
      fmt::format("Loam {} runs {} in {}", loam_version, quote(name), invocation.directory));
  return command.run(invocation);
}

int route(Invocation& invocation, Words words) {
  // Errors from before the command's flags are parsed must honour this one too.
  if (std::ranges::count(words, "-no-color") != 0) {
    invocation.arguments =
        Arguments::parse(view_flags(), Words{"-no-color"}, invocation.diagnostics);
  }
  take_global_options(invocation, words);
  if (invocation.failed()) return 1;
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("-help");
  }
  const std::string name = without_alias(take_command_name(words), words);
  if (const CommandEntry* entry = find_command(name)) {
    return run_command(invocation, *entry, std::move(words));
  }
  if (!name.empty() && !is_command_group(name)) {
    report_unknown_command(name, invocation.diagnostics);
    return 1;
  }
  if (std::ranges::any_of(words, is_help_word)) {
    invocation.terminal.out(overview_help(name));
    return 0;
  }
  if (name.empty() && !words.empty() && words.front() != "-no-color") {
    report_unknown_command(words.front(), invocation.diagnostics);
    return 1;
  }
  invocation.terminal.err(overview_help(name));
  return name.empty() ? status_no_command : 1;
}

}  // namespace

int dispatch(Invocation& invocation, std::vector<std::string> words) {
  int status = 1;
  try {
    status = route(invocation, std::move(words));
  } catch (const std::exception& failure) {
    std::string_view cause = failure.what();
    if (cause.ends_with('.')) cause.remove_suffix(1);
    invocation.diagnostics.error("command-failed"_code, "Command failed")
        .because(fmt::format("Loam could not go on: {}.", cause));
  }
  return invocation.finish(status);
}

}  // namespace loam::cli
