#include <fmt/core.h>

#include "base/strings.h"
#include "cli/remote/runs.h"
#include "cli/remote/settings.h"
#include "server/client/views.h"
#include "server/model/codec.h"
#include "server/model/names.h"

namespace loam::cli {
namespace {

/// Empty without the flag, or after an error.
std::string previewed_deployment(const remote::Remote& remote) {
  if (!remote.arguments.has("deployment")) return {};
  return remote.name_of("deployments", remote.arguments.text("deployment"));
}

int create_preview(const remote::Remote& given) {
  remote::Remote remote = given;
  server::Preview wanted;
  wanted.deployment = previewed_deployment(remote);
  if (remote.name.empty() && !wanted.deployment.empty()) {
    remote.location = server::location_of(wanted.deployment);
  }
  const std::string mode = ascii_lower(remote.arguments.text("preview-mode", "default"));
  if (mode == "delete") {
    wanted.preview_mode = server::Preview::Mode::destroy;
  } else if (mode != "default") {
    remote::report_misuse(remote.invocation.diagnostics, fmt::format("{} is no mode.", quote(mode)),
                          "Give -preview-mode=default, or -preview-mode=delete to plan a destroy.");
  }
  if (!remote::read_settings(remote, wanted, false)) return 1;
  return remote::await(remote, remote.client.start("POST", remote.location + "/previews",
                                                   {{"previewId", server::id_of(remote.name)}},
                                                   server::to_json(wanted, server::Form::request)));
}

int list_previews(const remote::Remote& given) {
  remote::Remote remote = given;
  server::client::Paging paging{.order_by = "createTime desc"};
  const std::string deployment = previewed_deployment(remote);
  if (remote.invocation.failed()) return 1;
  if (!deployment.empty()) {
    remote.location = server::location_of(deployment);
    paging.filter = "deployment=" + quote(deployment);
  }
  return remote.list("previews", server::client::previews_text, paging);
}

int list_preview_changes(const remote::Remote& remote) {
  return remote.list("resourceChanges", server::client::changes_text);
}

int list_preview_drifts(const remote::Remote& remote) {
  return remote.list("resourceDrifts", server::client::changes_text);
}

int export_preview(const remote::Remote& remote) {
  const JsonDocument reply = remote.client.post(remote.name + ":export");
  const Json& binary = reply.root()["result"]["binarySignedUri"];
  const Json& json = reply.root()["result"]["jsonSignedUri"];
  if (remote.arguments.has("file")) {
    remote.save_link(binary, ".tfplan");
    remote.save_link(json, ".json");
  } else {
    remote.print(reply.root(), server::client::table({{"Plan:", std::string(binary.text())},
                                                      {"JSON:", std::string(json.text())}}));
  }
  return 0;
}

int apply_preview(const remote::Remote& remote) {
  const JsonDocument preview = remote.client.get(remote.name);
  const std::string deployment = server::id_of(preview.root()["deployment"].text());
  const std::string counts = server::client::counts_text(preview.root());
  const bool deletes = preview.root()["previewMode"].text() == "DELETE";
  // Without either, the server refuses and says why.
  if (!deployment.empty() && !counts.empty() &&
      !remote.confirmed(fmt::format("Apply this preview to {} ({}){}?", deployment, counts,
                                    deletes ? ", and delete the deployment" : ""))) {
    return 1;
  }
  return remote::await(remote, remote.client.start("POST", remote.name + ":apply", {}, "{}"));
}

int approve_preview(const remote::Remote& remote) {
  if (!remote.confirmed("Run this pull request's code with the deployment's credentials?"))
    return 1;
  return remote::approve_run(remote, "{}");
}

int delete_preview(const remote::Remote& remote) {
  return remote::await(remote, remote.client.start("DELETE", remote.name));
}

/// Fills in what the commands about one preview share.
Command about_preview(Command command) {
  command.operands = "PREVIEW";
  command.min_operands = 1;
  command.max_operands = 1;
  command.flags = remote::flags({command.flags});
  return command;
}

}  // namespace

Command previews_create_command() {
  return {
      .summary = "Have a server plan, and keep the plan for review",
      .description =
          "Plans against a deployment's state, with its settings where no flag says otherwise, or "
          "without -deployment from no state. Nothing is changed. With no name, one is made up.",
      .example = "loam previews create -deployment=web -git-source-ref=bigger-disks",
      .operands = "[PREVIEW]",
      .max_operands = 1,
      .flags = remote::flags(
          {{text_flag("deployment", "DEPLOYMENT", "The deployment to plan for."),
            text_flag("preview-mode", "MODE", "\"default\", or \"delete\" to plan a destroy."),
            switch_flag("detailed-exitcode", "Exit with 2 if there are changes.")},
           remote::settings_flags(),
           remote::waiting_flags()}),
      .run = remote::on_server<remote::Subject::preview, create_preview>};
}

Command previews_list_command() {
  return {.summary = "List a server's previews",
          .description = "Shows previews with their state and changes, newest first.",
          .example = "loam previews list -deployment=web",
          .flags = remote::flags({{text_flag("deployment", "DEPLOYMENT", "Only this one's.")},
                                  remote::listing_flags()}),
          .run = remote::on_server<remote::Subject::none, list_previews>};
}

Command previews_describe_command() {
  return about_preview({.summary = "Show a preview's settings and status",
                        .description = "Shows what a preview was made from, and how it ended.",
                        .example = "loam previews describe bigger",
                        .run = remote::on_server<remote::Subject::preview, remote::describe>});
}

Command previews_logs_command() {
  return about_preview(
      {.summary = "Show a preview's log, live",
       .description = "Prints the log, which has the plan as text, until the preview has ended.",
       .example = "loam previews logs bigger",
       .flags = {default_on_flag("follow", "Print what there is, and do not wait for more.")},
       .run = remote::on_server<remote::Subject::preview, remote::show_log>});
}

Command previews_changes_command() {
  return about_preview(
      {.summary = "List the changes that a preview plans",
       .description = "Shows each resource's action, and its properties before and after.",
       .example = "loam previews changes bigger -filter=intent=DELETE",
       .flags = remote::listing_flags(),
       .run = remote::on_server<remote::Subject::preview, list_preview_changes>});
}

Command previews_drifts_command() {
  return about_preview({.summary = "List the drift that a preview found",
                        .description = "Shows what was changed outside of the deployment.",
                        .example = "loam previews drifts bigger",
                        .flags = remote::listing_flags(),
                        .run = remote::on_server<remote::Subject::preview, list_preview_drifts>});
}

Command previews_export_command() {
  return about_preview(
      {.summary = "Download a preview's plan",
       .description =
           "Saves the plan, which loam show reads in any folder, and its JSON. Without -file, "
           "prints short-lived links to them.",
       .example = "loam previews export bigger -file=bigger",
       .flags = {text_flag("file", "NAME", "Write NAME.tfplan and NAME.json.")},
       .run = remote::on_server<remote::Subject::preview, export_preview>});
}

Command previews_apply_command() {
  return about_preview(
      {.summary = "Apply exactly what a preview showed",
       .description =
           "Adds a revision that makes the preview's changes. A STALE preview is refused. If the "
           "state moves before its turn, it plans again and goes on only if the changes are the "
           "same. Otherwise it waits for approval, and this command shows the difference and exits "
           "with 3.",
       .example = "loam previews apply bigger",
       .flags = remote::waiting_flags(),
       .run = remote::on_server<remote::Subject::preview, apply_preview>});
}

Command previews_approve_command() {
  return about_preview(
      {.summary = "Let the preview of a fork's pull request run",
       .description =
           "Planning runs the pull request's code with the deployment's environment, so read the "
           "code first.",
       .example = "loam previews approve preview-0f3a9c1b2d4e5f60",
       .flags = remote::waiting_flags(),
       .run = remote::on_server<remote::Subject::preview, approve_preview>});
}

Command previews_cancel_command() {
  return about_preview({.summary = "Stop a preview",
                        .description = "Stops a preview that has not ended. Its log stays.",
                        .example = "loam previews cancel bigger",
                        .flags = remote::waiting_flags(),
                        .run = remote::on_server<remote::Subject::preview, remote::cancel_run>});
}

Command previews_delete_command() {
  return about_preview(
      {.summary = "Delete a preview",
       .description = "Deletes a preview with its plan and log, and stops its run.",
       .example = "loam previews delete bigger",
       .flags = remote::waiting_flags(),
       .run = remote::on_server<remote::Subject::preview, delete_preview>});
}

}  // namespace loam::cli
