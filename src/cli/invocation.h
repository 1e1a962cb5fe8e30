#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "cli/flags.h"
#include "cli/log.h"
#include "cli/terminal.h"
#include "project/project.h"
#include "render/run_view.h"
#include "stack/run/host.h"

namespace loam::cli {

/// One run of the program, as a command sees it. Only `interrupt` and `abandon` are thread-safe.
class Invocation {
 public:
  Invocation(std::string program_name, std::string working_directory, Environment variables,
             Terminal::Streams standard_streams);

  const std::string program;  // The file name that it was started by.
  const std::string start_directory;
  const Environment environment;
  Cancellation cancellation;
  Terminal terminal;
  std::string directory;  // After `-chdir`. The process's own directory never changes.
  Arguments arguments;
  Diagnostics diagnostics;  // Printed when the command returns, or by `flush_diagnostics`.
  bool json_events = false;
  int failure_status = 1;                // The exit status once an error has been reported.
  const stack::Job* job = nullptr;       // Set if this runs for a unit of a Terragrunt tree.
  std::atomic<bool> winds_down = false;  // Then an interrupt waits for the command to return.

  /// Sets `directory`, without symbolic links, so that `..` means what it does to the system.
  void enter(const std::string& folder);
  /// A path from the command line, made absolute.
  [[nodiscard]] std::string path(std::string_view given) const;
  [[nodiscard]] Log& log();

  [[nodiscard]] render::Options view_options() const;
  [[nodiscard]] render::Streams streams();
  /// For people, or the event stream. Once it exists, diagnostics and interrupts go through it.
  [[nodiscard]] render::RunView& view();
  /// Text of our own with its tags, such as `[bold]`, turned into colours or dropped.
  [[nodiscard]] std::string styled(std::string_view tagged) const;
  /// Leaves out the warnings that flags turn off, and makes errors of the rest if one asks for
  /// that.
  [[nodiscard]] Diagnostics sifted(Diagnostics found) const;
  /// Empties `diagnostics`, and gives them sifted.
  [[nodiscard]] Diagnostics take_diagnostics();
  /// Gives whether there was anything to print.
  bool flush_diagnostics();
  /// Warnings too: for a command whose standard output is data.
  void flush_diagnostics_to_stderr();
  /// For output that scripts read: warnings go to standard error, and after an error it is dropped.
  void print_data(std::string_view text);
  /// Whether there has been an error, printed or not, or a warning that counts as one.
  [[nodiscard]] bool failed() const;

  /// False with `-input=false`, `TF_INPUT=0` or an event stream.
  [[nodiscard]] bool can_ask() const;
  /// Asks even if `can_ask` is false. Nothing at the end of input, or after an interrupt.
  [[nodiscard]] std::optional<std::string> ask(const project::Question& question);
  /// Whether the answer is "yes".
  [[nodiscard]] bool confirm(const std::string& question, const std::string& explanation);

  /// What the shared flags and the environment say.
  [[nodiscard]] project::Options project_options();
  /// Made from `project_options`, unless `open_project` came first.
  [[nodiscard]] project::Project& project();
  /// Ends the project before it, whose references must not be used again. `saved` may be null, and
  /// must otherwise have gone through `keep`.
  project::Project& open_project(project::Options options, const plan::Plan* saved = nullptr);
  /// Keeps a plan until the process exits, which saves taking it apart.
  const plan::Plan& keep(plan::Plan plan) { return plan_.emplace(std::move(plan)); }

  /// Sets what `abandon` does first.
  void before_abandon(std::function<void()> last_words);
  /// Asks the command to stop. False if it has nothing to save and no process to end.
  [[nodiscard]] bool interrupt();
  /// Kills the providers, before the process exits without waiting for the command.
  void abandon();
  /// Prints what is left and ends the providers. Gives the exit status.
  [[nodiscard]] int finish(int status);

 private:
  [[nodiscard]] std::unique_ptr<render::RunView> make_view();

  std::optional<Log> log_;
  std::optional<plan::Plan> plan_;
  event::Timings timings_;
  bool printed_errors_ = false;

  std::mutex mutex_;  // Held to set the rest, and by other threads to read them.
  std::unique_ptr<render::RunView> view_;
  std::unique_ptr<project::Project> project_;
  std::function<void()> last_words_;
};

}  // namespace loam::cli
