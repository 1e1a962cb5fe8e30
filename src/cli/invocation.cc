#include "cli/invocation.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/links.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "codegen/codegen.h"
#include "render/diagnostics.h"
#include "render/run/live_view.h"
#include "render/text.h"

namespace loam::cli {
namespace {

void set_parallelism(const Arguments& arguments, project::Options& options) {
  options.provider_parallelism = arguments.limits("parallelism");
  const auto overall = options.provider_parallelism.extract("");
  for (const auto& [name, limit] : options.provider_parallelism)
    options.parallelism = std::max(options.parallelism, limit);
  if (overall && overall.mapped() > 0) options.parallelism = overall.mapped();
}

bool is_muted_deprecation(const Diagnostic& diagnostic, std::string_view scope) {
  if (diagnostic.code != "deprecated-output" && diagnostic.code != "deprecated-variable")
    return false;
  const bool in_fetched_module =
      diagnostic.range &&
      diagnostic.range.file->name().find(".terraform/modules/") != std::string::npos;
  return scope == "module:none" || (scope == "module:local" && in_fetched_module);
}

bool is_silenced(const Diagnostic& diagnostic, const Arguments& arguments) {
  if (diagnostic.is_error()) return false;
  for (const std::string& list : arguments.all("silence")) {
    if (std::ranges::count(split(list, ','), diagnostic.code, trim) > 0) return true;
  }
  return is_muted_deprecation(diagnostic, arguments.text("deprecation"));
}

}  // namespace

Invocation::Invocation(std::string program_name, std::string working_directory,
                       Environment variables, Terminal::Streams standard_streams)
    : program(std::move(program_name)),
      start_directory(std::move(working_directory)),
      environment(std::move(variables)),
      terminal(std::move(standard_streams), cancellation) {
  enter(start_directory);
}

void Invocation::enter(const std::string& folder) { directory = os::real_path(folder); }

std::string Invocation::path(std::string_view given) const {
  return resolve_given_path(directory, given);
}

Log& Invocation::log() {
  if (!log_) log_.emplace(environment, start_directory, terminal);
  return *log_;
}

render::Options Invocation::view_options() const {
  return {.color = !arguments.on("no-color") && environment.get("NO_COLOR").empty(),
          .width = terminal.output_width(),
          .show_sensitive = arguments.on("show-sensitive"),
          .in_automation = !environment.get("TF_IN_AUTOMATION").empty(),
          .concise = arguments.on("concise", arguments.on("summary")),
          .summary = arguments.on("summary"),
          .compact_warnings = arguments.on("compact-warnings"),
          .consolidate_warnings = arguments.on("consolidate-warnings", true),
          .consolidate_errors = arguments.on("consolidate-errors")};
}

render::Streams Invocation::streams() {
  return {[this](std::string_view text) { terminal.out(text); },
          [this](std::string_view text) { terminal.err(text); }};
}

std::unique_ptr<render::RunView> Invocation::make_view() {
  if (json_events) return render::make_json_view(streams());
  // Tools that read a run through a pseudo-terminal pass -no-color or say that they are there.
  const std::string kind = environment.get("TERM");
  const render::Options options = view_options();
  if (!terminal.output_is_terminal() || kind.empty() || kind == "dumb" ||
      !arguments.on("live", !arguments.on("no-color") && !options.in_automation)) {
    return render::make_human_view(options, streams());
  }
  return render::make_live_view(
      options, streams(),
      {[this] { return render::Extent{terminal.output_width(), terminal.output_height()}; },
       [this](const std::string& lines) { terminal.show_status(lines); }});
}

render::RunView& Invocation::view() {
  if (!view_) {
    auto made = make_view();
    const std::lock_guard lock(mutex_);
    view_ = std::move(made);
  }
  return *view_;
}

std::string Invocation::styled(std::string_view tagged) const {
  return render::colorize(tagged, view_options().color);
}

Diagnostics Invocation::sifted(Diagnostics found) const {
  Diagnostics wanted;
  for (Diagnostic& diagnostic : found) {
    if (is_silenced(diagnostic, arguments)) continue;
    codegen::point_at_program(project_ ? project_->module_directory() : directory, diagnostic);
    if (!diagnostic.is_error() && arguments.on("warnings-as-errors")) {
      diagnostic.severity = Severity::error;
      diagnostic.trace.push_back(
          fmt::format("This warning is an error by -warnings-as-errors; -silence={} allows it.",
                      diagnostic.code));
    }
    wanted.add(std::move(diagnostic));
  }
  return wanted;
}

Diagnostics Invocation::take_diagnostics() {
  printed_errors_ = failed();
  return sifted(std::exchange(diagnostics, {}));
}

bool Invocation::failed() const {
  if (printed_errors_ || diagnostics.has_errors()) return true;
  return arguments.on("warnings-as-errors") &&
         !std::ranges::all_of(diagnostics, [&](const Diagnostic& warning) {
           return is_silenced(warning, arguments);
         });
}

bool Invocation::flush_diagnostics() {
  Diagnostics pending = take_diagnostics();
  if (pending.empty()) return false;
  if (view_ || json_events) {
    view().diagnostics(std::move(pending));
  } else {
    render::print_diagnostics(std::move(pending), view_options(), streams());
  }
  return true;
}

void Invocation::flush_diagnostics_to_stderr() {
  render::print_diagnostics(take_diagnostics(), view_options(), {streams().err, streams().err});
}

void Invocation::print_data(std::string_view text) {
  flush_diagnostics_to_stderr();
  if (!failed()) terminal.out(text);
}

bool Invocation::can_ask() const {
  const std::string setting = ascii_lower(environment.get("TF_INPUT"));
  return arguments.on("input", true) && !json_events && setting != "0" && setting != "false" &&
         setting != "f";
}

std::optional<std::string> Invocation::ask(const project::Question& question) {
  if (cancellation.requested()) return std::nullopt;
  const bool color = view_options().color;
  const std::string_view bold = color ? "\x1b[1m" : "";
  const std::string_view reset = color ? "\x1b[0m" : "";
  std::string text = fmt::format("{}{}{}\n", bold, question.prompt, reset);
  if (!question.explanation.empty()) {
    text += fmt::format("  {}\n\n", replace_all(trim(question.explanation), "\n", "\n  "));
  }
  terminal.out(fmt::format("{}  {}Enter a value:{} ", text, bold, reset));
  std::optional<std::string> answer =
      question.secret ? terminal.read_secret_line() : terminal.read_line();
  terminal.out("\n");
  if (answer) answer->erase(answer->find_last_not_of(" \t") + 1);
  return answer;
}

bool Invocation::confirm(const std::string& question, const std::string& explanation) {
  return ask({question, explanation}) == "yes";
}

project::Options Invocation::project_options() {
  project::Options options{
      .directory = directory,
      .start_directory = start_directory,
      .environment = environment,
      .state = {arguments.text("state"), arguments.text("state-out"), arguments.text("backup")},
      .lock = {.enabled = arguments.on("lock", true),
               .timeout = arguments.duration("lock-timeout")}};
  set_parallelism(arguments, options);
  options.strict_providers = arguments.on("strict-providers");
  if (arguments.on("timings")) options.timings = &timings_;
  if (job != nullptr) options.inputs = job->inputs;
  using Kind = project::VariableArgument::Kind;
  for (const Arguments::Setting& setting : arguments.settings()) {
    if (setting.name == "var") options.variables.push_back({Kind::assignment, setting.value});
    if (setting.name == "var-file") options.variables.push_back({Kind::file, setting.value});
  }
  options.lock.on_stuck = [this](Diagnostics problem) { diagnostics.append(std::move(problem)); };
  options.lock.on_wait = [this] {
    view().message("Acquiring state lock. This may take a few moments...");
  };
  if (can_ask()) options.ask = [this](const project::Question& question) { return ask(question); };
  if (log().wants_providers()) {
    options.provider_log = [this](const address::Provider& provider, std::string_view line) {
      log_->provider(provider.type, line);
    };
  }
  return options;
}

project::Project& Invocation::project() {
  return project_ ? *project_ : open_project(project_options());
}

project::Project& Invocation::open_project(project::Options options, const plan::Plan* saved) {
  auto made = saved != nullptr
                  ? std::make_unique<project::Project>(std::move(options), cancellation, *saved)
                  : std::make_unique<project::Project>(std::move(options), cancellation);
  if (saved != nullptr && project_) made->adopt_encryption(*project_);
  const std::lock_guard lock(mutex_);
  project_ = std::move(made);
  return *project_;
}

void Invocation::before_abandon(std::function<void()> last_words) {
  const std::lock_guard lock(mutex_);
  last_words_ = std::move(last_words);
}

bool Invocation::interrupt() {
  std::unique_lock lock(mutex_);
  const bool has_project = project_ != nullptr;
  render::RunView* view = view_.get();
  lock.unlock();
  if (!has_project && !winds_down) return false;
  if (view != nullptr) view->interrupted(false);
  cancellation.request();
  return true;
}

void Invocation::abandon() {
  const std::lock_guard lock(mutex_);
  if (last_words_) last_words_();
  if (project_) project_->kill_providers();
  if (view_) view_->interrupted(true);
}

int Invocation::finish(int status) {
  if (terminal.output_failed()) {
    diagnostics.error("output-not-written"_code, "Failed to write the output")
        .because("Standard output did not take all that was printed. The command did its work.")
        .fix("Check that the disk which the output goes to has space.");
  }
  flush_diagnostics();
  if (!timings_.empty()) view().timings(timings_);
  if (project_) project_->close_providers();
  return failed() ? failure_status : status;
}

}  // namespace loam::cli
