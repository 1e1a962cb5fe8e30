#include "cli/units/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/file.h"
#include "base/os/files.h"
#include "base/os/program.h"
#include "base/strings.h"
#include "cli/dispatch.h"
#include "cli/units/flags.h"
#include "render/text.h"
#include "stack/copy/mirror.h"
#include "stack/paths.h"

namespace loam::cli {
namespace {

std::string with_label(std::string_view label, std::string_view text) {
  constexpr std::string_view reset = "\x1b[0m";
  std::string labelled;
  std::vector<std::string_view> lines = split(text, '\n');
  const bool only_resets = lines.back() == reset;
  if (lines.back().empty() || only_resets) lines.pop_back();
  for (const std::string_view line : lines)
    labelled += fmt::format("{}{}{}\n", label, line.empty() ? "" : " ", line);
  if (only_resets) labelled += reset;
  return labelled;
}

/// The plan that is shown for approval takes what the environment adds to `command`, in place of
/// what it adds to a plan.
void take_arguments_of(const std::string& command, Environment& environment,
                       std::vector<std::string>& words) {
  environment.variables.erase("TF_CLI_ARGS_plan");
  for (const std::string& variable : {std::string("TF_CLI_ARGS"), "TF_CLI_ARGS_" + command}) {
    const auto extra = split_words(environment.get(variable));
    if (!extra) continue;  // The command itself reports it.
    words = stack::CommandLine{words}.with(*extra).preview().words;
    environment.variables.erase(variable);
  }
}

}  // namespace

bool is_run_by_terragrunt() { return os::parent_program_name().starts_with("terragrunt"); }

bool is_for_units(const Invocation& invocation, const std::string& name, const Flags& flags,
                  const std::vector<std::string>& words) {
  static constexpr std::array without_module{
      "bridge", "cache",    "completion", "deployments", "fmt",       "login",
      "logout", "metadata", "migrate",    "previews",    "revisions", "run",
      "serve",  "stack",    "tokens",     "version",     "worker"};
  if (invocation.job != nullptr ||
      std::ranges::count(without_module, split(name, ' ').front()) != 0)
    return false;
  const auto reaches_other_folders = [&](std::string_view word) {
    word = word.substr(0, word.find('='));
    return (word == "--all" || word == "--graph" || word == "--filter" ||
            word == "--working-dir") &&
           flag_named_by(flags, word) == nullptr;
  };
  if (std::ranges::any_of(words, reaches_other_folders)) return true;
  // Before 1.0, Terragrunt ran the engine in the unit's own folder.
  const bool has_settings = !stack::unit_file_in(invocation.directory).empty() ||
                            file_kind(invocation.path(stack::stack_file)) == FileKind::regular;
  // An upgrade refuses a unit, and must not initialize it first.
  return has_settings && name != "providers upgrade" &&
         invocation.environment.get("LOAM_NO_TERRAGRUNT").empty() &&
         !stack::is_working_copy(invocation.directory) && !is_run_by_terragrunt();
}

UnitHost::UnitHost(Invocation& parent, stack::Options options)
    : parent_(parent),
      session_(std::move(options), parent.cancellation,
               [&parent](std::string_view text) { parent.terminal.err(text); }),
      tree_(session_, parent.diagnostics),
      context_(session_, tree_, *this) {
  parent_.before_abandon([this] {
    const std::lock_guard lock(mutex_);
    for (Invocation* unit : running_) unit->abandon();
  });
  parent_.winds_down = true;
  parent_.flush_diagnostics_to_stderr();
}

UnitHost::~UnitHost() { parent_.before_abandon({}); }

bool UnitHost::prints_data() const {
  const stack::CommandLine& command = session_.options().command;
  return command.is_on("json") || command.is_on("raw");
}

int UnitHost::run(const stack::Job& job) {
  const Descriptor no_input = os::open_null_device();
  Terminal::Streams streams{.take_output = job.streams.out, .take_errors = job.streams.err};
  if (job.streams.out) streams.output = -1;  // Even in the foreground, if it has to be masked.
  if (!job.is_foreground) {
    streams.input = no_input.get();
    streams.errors = -1;
  }
  Environment environment = job.environment;
  if (!job.is_foreground || is_unit_flag_on(parent_, "non-interactive"))
    environment.variables["TF_INPUT"] = "0";
  std::vector<std::string> words = job.words;
  if (const stack::CommandLine& typed = session_.options().command;
      typed.is_apply() && words.front() == "plan") {
    take_arguments_of(typed.name(), environment, words);
  }
  if (!view_options().color) words = stack::CommandLine{words}.with({"-no-color"}).words;

  Invocation unit(parent_.program, job.directory, std::move(environment), std::move(streams));
  unit.job = &job;
  const Cancellation::Subscription stop(parent_.cancellation, [&] {
    if (!unit.interrupt()) unit.cancellation.request();
  });
  std::unique_lock lock(mutex_);
  running_.insert(&unit);
  lock.unlock();
  const int status = dispatch(unit, std::move(words));
  lock.lock();
  running_.erase(&unit);
  lock.unlock();
  return status;
}

render::Streams UnitHost::streams(const std::string& unit) {
  render::Streams plain = parent_.streams();
  if (!session_.options().all && unit == ".") return plain;
  const std::string label =
      render::styled(view_options().color, "[cyan][{}]", render::printable_line(unit));
  const auto labelling = [&](const std::function<void(std::string_view)>& write) {
    return [label, write](std::string_view text) { write(with_label(label, text)); };
  };
  plain.err = labelling(plain.err);
  if (!prints_data() && !is_unit_flag_on(parent_, "tf-forward-stdout"))
    plain.out = labelling(plain.out);
  return plain;
}

render::Options UnitHost::view_options() const {
  render::Options options = parent_.view_options();
  options.color = options.color && !is_unit_flag_on(parent_, "no-color");
  return options;
}

bool UnitHost::confirm(const std::string& summary, const std::string& question) {
  parent_.terminal.out(summary + "\n");
  const std::optional<std::string> answer =
      parent_.ask({question,
                   "Each unit is planned again, and stops if it would do more than is shown "
                   "above.\nOnly 'yes' will be accepted to approve."});
  if (answer == "yes") return true;
  if (answer || parent_.cancellation.requested()) {
    parent_.terminal.out("Apply cancelled.\n");
  } else {
    parent_.diagnostics.error("approval-not-given"_code, "error asking for approval: EOF")
        .because("The input ended with no answer, so nothing was changed.")
        .fix("Where nobody can answer, apply saved plans or add --non-interactive.");
  }
  return false;
}

}  // namespace loam::cli
