#include "cli/remote/runs.h"

#include <fmt/core.h>

#include <utility>

#include "base/strings.h"
#include "render/text.h"
#include "server/client/follow.h"
#include "server/client/views.h"
#include "server/model/names.h"

namespace loam::cli::remote {
namespace {

namespace client = server::client;

constexpr int status_has_changes = 2;
constexpr int status_waits_for_approval = 3;

/// "revision r-3 of web", "preview p"
std::string run_title(const std::string& run) {
  const std::string id = server::id_of(run);
  if (!run.ends_with("/revisions/" + id)) return "preview " + id;
  return fmt::format("revision {} of {}", id, server::id_of(server::parent_of(run)));
}

client::Follower make_follower(const Remote& remote) {
  Terminal& terminal = remote.invocation.terminal;
  const bool keeps_output_for_data = remote.wants_json();
  return {remote.client,
          remote.invocation.cancellation,
          {.log =
               [&terminal, keeps_output_for_data](std::string_view text) {
                 keeps_output_for_data ? terminal.err(text) : terminal.out(text);
               },
           .notice = [&remote](std::string_view line) { remote.notice(line); }}};
}

/// Follows the operation, and says what becomes of its run if it has to stop doing so.
JsonDocument follow(const Remote& remote, client::Follower& follower, JsonDocument operation) {
  const std::string run(operation.root()["metadata"]["run"].text());
  remote.invocation.winds_down = true;
  try {
    return follower.follow(std::move(operation));
  } catch (const net::HttpError&) {
    if (run.empty()) throw;
    remote.invocation.diagnostics.error("run-left-running"_code, "The run goes on")
        .because(render::printable(
            fmt::format("This command has stopped watching {}, which the server has not stopped.",
                        run_title(run))))
        .fix(fmt::format("Watch it again, or cancel it:\n  {}\n  {}",
                         remote.command_for("logs", run), remote.command_for("cancel", run)));
    throw;
  }
}

int report_wait(const Remote& remote, const std::string& run) {
  const JsonDocument record = remote.client.get(run);
  const bool is_revision = !record.root()["action"].is_null();
  remote.print(record.root(), is_revision ? "\n" + difference_text(remote, run) : "");
  remote.notice(fmt::format("\nThe {} waits for approval:\n  {}\n  {}", run_title(run),
                            remote.command_for("approve", run), remote.command_for("cancel", run)));
  return status_waits_for_approval;
}

int report_failure(const Remote& remote, const Json& operation, const std::string& run) {
  const JsonDocument record =
      remote.client.find(run.empty() ? std::string(operation["name"].text()) : run);
  remote.print(record.root(), "");
  Diagnostic& error =
      remote.invocation.diagnostics
          .error("run-failed"_code,
                 run.empty() ? "The operation failed"
                             : render::printable(fmt::format("The {} failed", run_title(run))))
          .because(render::printable(operation["error"]["message"].text()));
  if (!run.empty()) error.fix("For its details: " + remote.command_for("describe", run));
  return 1;
}

int report_success(const Remote& remote, const Json& operation, const std::string& run) {
  const std::string target(operation["metadata"]["target"].text());
  const JsonDocument record = remote.client.find(target);
  const std::string_view state = record.root()["state"].text();
  std::string text;
  if (state.empty() || state == "DELETED") {
    text = fmt::format("Deleted {}.", server::id_of(target));
  } else if (run.empty()) {
    text = fmt::format("Updated {}. Nothing had to run.", server::id_of(target));
  } else if (run == target) {
    text = fmt::format("The {} is ready: {}.\n{}", run_title(run),
                       client::counts_text(record.root()), remote.client.page_of(run));
  } else {
    text = fmt::format("Applied {}.\n{}", run_title(run), remote.client.page_of(run));
  }
  remote.print(state.empty() ? operation["response"] : record.root(),
               fmt::format("{}{}\n", run.empty() ? "" : "\n", render::printable(text)));
  return remote.arguments.on("detailed-exitcode") && client::has_changes(record.root())
             ? status_has_changes
             : 0;
}

int await_with(const Remote& remote, client::Follower& follower, JsonDocument operation) {
  const std::string run(operation.root()["metadata"]["run"].text());
  if (!operation.root()["done"].is_true() && !run.empty()) {
    const std::string started = fmt::format("Started {}.", run_title(run));
    if (remote.arguments.on("async")) {
      remote.print(operation.root(), fmt::format("{} To watch it: {}\n", render::printable(started),
                                                 remote.command_for("logs", run)));
      return 0;
    }
    remote.notice(started);
  }
  const JsonDocument ended = follow(remote, follower, std::move(operation));
  if (!ended.root()["done"].is_true()) return report_wait(remote, run);
  if (!ended.root()["error"].is_null()) return report_failure(remote, ended.root(), run);
  return report_success(remote, ended.root(), run);
}

}  // namespace

Flags waiting_flags() {
  return {switch_flag("async", "Return at once, instead of showing the log until the run ends.")};
}

int await(const Remote& remote, JsonDocument operation) {
  client::Follower follower = make_follower(remote);
  return await_with(remote, follower, std::move(operation));
}

std::string difference_text(const Remote& remote, const std::string& revision) {
  const JsonDocument difference = remote.client.find(revision + "/difference");
  const std::string_view text = trim(difference.root()["text"].text());
  return text.empty() ? "" : render::printable(text) + "\n";
}

int show_log(const Remote& remote) {
  client::Follower follower = make_follower(remote);
  if (remote.arguments.on("follow", true)) {
    follower.follow_log(remote.name);
  } else {
    follower.read_log(remote.name);
  }
  if (remote.wants_json()) remote.print(remote.client.find(remote.name).root(), "");
  return 0;
}

int cancel_run(const Remote& remote) {
  const std::string name(remote.client.get(remote.name).root()["operation"].text());
  const JsonDocument before = remote.client.find(name);
  if (before.root().is_null() || before.root()["done"].is_true()) {
    remote.print(before.root(), fmt::format("The {} has ended already.\n", run_title(remote.name)));
    return 0;
  }
  client::Follower follower = make_follower(remote);
  follower.skip_log(remote.name);
  remote.client.post(name + ":cancel");
  JsonDocument operation = remote.client.get(name);
  if (!remote.arguments.on("async")) operation = follower.follow(std::move(operation));
  const char* outcome = "was cancelled";
  if (operation.root()["error"].is_null()) {
    outcome = operation.root()["done"].is_true() ? "finished before it could be stopped"
                                                 : "has been asked to stop";
  }
  remote.print(operation.root(), fmt::format("The {} {}.\n", run_title(remote.name), outcome));
  return 0;
}

int approve_run(const Remote& remote, const std::string& request) {
  client::Follower follower = make_follower(remote);
  follower.skip_log(remote.name);
  return await_with(remote, follower,
                    remote.client.start("POST", remote.name + ":approve", {}, request));
}

}  // namespace loam::cli::remote
