#include <fmt/core.h>

#include "cli/remote/runs.h"
#include "cli/remote/states.h"
#include "server/client/views.h"

namespace loam::cli {
namespace {

int list_revisions(const remote::Remote& given) {
  remote::Remote remote = given;
  if (remote.arguments.has("deployment") == !remote.name.empty()) {
    remote::report_misuse(remote.invocation.diagnostics, "This command needs one deployment.",
                          "Write it as: loam revisions list DEPLOYMENT");
    return 1;
  }
  if (remote.name.empty()) {
    remote.name = remote.name_of("deployments", remote.arguments.text("deployment"));
  }
  if (remote.name.empty()) return 1;
  return remote.list("revisions", server::client::revisions_text, {.order_by = "createTime desc"});
}

int describe_revision(const remote::Remote& remote) {
  const JsonDocument revision = remote.client.get(remote.name);
  std::string text = server::client::record_text(revision.root());
  if (revision.root()["state"].text() == "WAITING_FOR_APPROVAL") {
    text += "\n" + remote::difference_text(remote, remote.name);
  }
  remote.print(revision.root(), text);
  return 0;
}

/// The digest ties the approval to the plan that was shown, in case another takes its place.
int approve_revision(const remote::Remote& remote) {
  // An unset variable in a pipeline must not approve whatever plan is waiting.
  if (remote.arguments.has("plan-digest") && remote.arguments.text("plan-digest").empty()) {
    remote::report_misuse(remote.invocation.diagnostics, "-plan-digest is empty.",
                          "Give the digest that loam revisions describe shows.");
    return 1;
  }
  const JsonDocument revision = remote.client.get(remote.name);
  if (revision.root()["state"].text() == "WAITING_FOR_APPROVAL") {
    remote.notice(remote::difference_text(remote, remote.name));
    const std::string counts = server::client::counts_text(revision.root());
    if (!remote.confirmed(fmt::format("Apply this revision ({})?", counts))) return 1;
  }
  JsonWriter request;
  request.begin_object().key("planDigest");
  request.string(remote.arguments.text("plan-digest", revision.root()["planDigest"].text()));
  return remote::approve_run(remote, request.end_object().text());
}

int list_revision_resources(const remote::Remote& remote) {
  return remote.list("resources", server::client::resources_text);
}

/// Fills in what the commands about one revision share.
Command about_revision(Command command) {
  command.operands = "[DEPLOYMENT[/REVISION]]";
  command.max_operands = 1;
  command.flags = remote::flags(
      {command.flags,
       {text_flag("deployment", "DEPLOYMENT",
                  "The deployment; the argument is then only the revision, such as r-3. With no "
                  "revision named, the latest is meant.")}});
  return command;
}

}  // namespace

Command revisions_list_command() {
  return {
      .summary = "List a deployment's revisions",
      .description = "Shows the history of a deployment, newest first.",
      .example = "loam revisions list web -limit=10",
      .operands = "[DEPLOYMENT]",
      .max_operands = 1,
      .flags = remote::flags({{text_flag("deployment", "DEPLOYMENT", "In place of the argument.")},
                              remote::listing_flags()}),
      .run = remote::on_server<remote::Subject::deployment, list_revisions>};
}

Command revisions_describe_command() {
  return about_revision(
      {.summary = "Show a revision and its outputs",
       .description =
           "Shows a revision's settings, errors and outputs and, if it waits for approval, how its "
           "plan differs from the reviewed one. Only -json shows sensitive outputs, to an applier.",
       .example = "loam revisions describe web/r-3",
       .run = remote::on_server<remote::Subject::revision, describe_revision>});
}

Command revisions_logs_command() {
  return about_revision(
      {.summary = "Show a revision's log, live",
       .description = "Prints the log until the revision has ended or waits for approval.",
       .example = "loam revisions logs web",
       .flags = {default_on_flag("follow", "Print what there is, and do not wait for more.")},
       .run = remote::on_server<remote::Subject::revision, remote::show_log>});
}

Command revisions_approve_command() {
  return about_revision(
      {.summary = "Let a revision that waits for approval go on",
       .description =
           "Shows how the plan differs from the reviewed one, asks if there is a terminal, and "
           "has the server apply it.",
       .example = "loam revisions approve web/r-3",
       .flags = combine({{text_flag("plan-digest", "DIGEST",
                                    "Only if the plan is still this one, as describe showed it.")},
                         remote::waiting_flags()}),
       .run = remote::on_server<remote::Subject::revision, approve_revision>});
}

Command revisions_cancel_command() {
  return about_revision(
      {.summary = "Stop a revision",
       .description =
           "Drops a revision that is queued or waits for approval. One that is applying is "
           "interrupted: what it has done stays, and is recorded in the state.",
       .example = "loam revisions cancel web/r-3",
       .flags = remote::waiting_flags(),
       .run = remote::on_server<remote::Subject::revision, remote::cancel_run>});
}

Command revisions_resources_command() {
  return about_revision(
      {.summary = "List a revision's resources",
       .description = "Shows each resource, what the revision meant to do to it, and the outcome.",
       .example = "loam revisions resources web",
       .flags = remote::listing_flags(),
       .run = remote::on_server<remote::Subject::revision, list_revision_resources>});
}

Command revisions_export_statefile_command() {
  return about_revision(
      {.summary = "Download the state that a revision left",
       .description = "Saves the state, or without -file prints a short-lived link to it.",
       .example = "loam revisions export-statefile web/r-3 -file=before",
       .flags = remote::state_export_flags(),
       .run = remote::on_server<remote::Subject::revision, remote::export_statefile>});
}

}  // namespace loam::cli
