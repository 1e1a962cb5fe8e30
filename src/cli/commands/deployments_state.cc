#include <fmt/core.h>

#include <utility>

#include "base/file.h"
#include "cli/remote/states.h"
#include "server/client/views.h"
#include "server/model/names.h"

namespace loam::cli {
namespace {

/// The body of a request by a lock's holder. Empty after an error.
std::string lock_holder_request(const remote::Remote& remote) {
  const Arguments& arguments = remote.arguments;
  if (arguments.text("lock-id").empty()) {
    remote::report_misuse(remote.invocation.diagnostics, "This command needs -lock-id.",
                          "loam deployments lock prints it, and so does export-lock.");
    return {};
  }
  JsonWriter request;
  request.begin_object().key("lockId").string(arguments.text("lock-id"));
  if (arguments.has("unit")) request.key("unit").string(arguments.text("unit"));
  return request.end_object().take();
}

int export_deployment_lock(const remote::Remote& remote) {
  const JsonDocument lock = remote.client.get(remote.name + ":exportLock");
  remote.print(lock.root(), server::client::lock_text(lock.root()));
  return 0;
}

int lock_deployment(const remote::Remote& remote) {
  static_cast<void>(remote.client.start("POST", remote.name + ":lock", {}, "{}"));
  return export_deployment_lock(remote);
}

int unlock_deployment(const remote::Remote& remote) {
  std::string request = lock_holder_request(remote);
  if (request.empty()) return 1;
  const JsonDocument operation =
      remote.client.start("POST", remote.name + ":unlock", {}, std::move(request));
  remote.print(operation.root()["response"],
               fmt::format("Unlocked {}.\n", server::id_of(remote.name)));
  return 0;
}

int import_statefile(const remote::Remote& remote) {
  std::string request = lock_holder_request(remote);
  if (request.empty()) return 1;
  const std::string file = remote.arguments.text("file");
  const JsonDocument reply = remote.client.post(remote.name + ":importState", std::move(request));
  if (file.empty()) {
    remote::print_link(remote, reply.root());
    return 0;
  }
  remote.client.write_link(reply.root()["signedUri"].text(),
                           file == "-" ? remote.invocation.terminal.read_rest()
                                       : read_file(remote.invocation.path(file)));
  remote.notice(fmt::format("Uploaded a draft, which becomes the state with:\n  {} -lock-id={}",
                            remote.command_for("unlock", remote.name),
                            remote.arguments.text("lock-id")));
  return 0;
}

Flag lock_id_flag() { return text_flag("lock-id", "ID", "The ID of the lock that you hold."); }

}  // namespace

Command deployments_lock_command() {
  return {.summary = "Lock a deployment's state",
          .description = "Takes the lock and prints its ID. No revision starts until the unlock.",
          .example = "loam deployments lock web",
          .operands = "DEPLOYMENT",
          .min_operands = 1,
          .max_operands = 1,
          .flags = remote::flags({{switch_flag("async", {})}}),
          .run = remote::on_server<remote::Subject::deployment, lock_deployment>};
}

Command deployments_unlock_command() {
  return {.summary = "Unlock a deployment's state",
          .description = "Gives the lock up. An imported draft becomes the state.",
          .example = "loam deployments unlock web -lock-id=1234",
          .operands = "DEPLOYMENT",
          .min_operands = 1,
          .max_operands = 1,
          .flags = remote::flags({{lock_id_flag(), switch_flag("async", {})}}),
          .run = remote::on_server<remote::Subject::deployment, unlock_deployment>};
}

Command deployments_export_lock_command() {
  return {.summary = "Show who holds a deployment's lock",
          .description = "Prints the lock's ID, its holder, and since when it is held.",
          .example = "loam deployments export-lock web",
          .operands = "DEPLOYMENT",
          .min_operands = 1,
          .max_operands = 1,
          .flags = remote::flags(),
          .run = remote::on_server<remote::Subject::deployment, export_deployment_lock>};
}

Command deployments_export_statefile_command() {
  return {.summary = "Download a deployment's state",
          .description = "Saves the state, or without -file prints a short-lived link to it.",
          .example = "loam deployments export-statefile web -file=web",
          .operands = "DEPLOYMENT",
          .min_operands = 1,
          .max_operands = 1,
          .flags = remote::flags({remote::state_export_flags(),
                                  {switch_flag("draft", "The imported draft instead.")}}),
          .run = remote::on_server<remote::Subject::deployment, remote::export_statefile>};
}

Command deployments_import_statefile_command() {
  return {.summary = "Replace a deployment's state",
          .description =
              "Uploads a state as a draft, between loam deployments lock and unlock; the unlock "
              "puts it in place. Without -file, prints a short-lived link to PUT it to.\n\n"
              "To hand over existing resources, create the deployment from a configuration that "
              "has none, import their state, and then apply the real one.",
          .example = "loam deployments import-statefile web -lock-id=1234 -file=terraform.tfstate",
          .operands = "DEPLOYMENT",
          .min_operands = 1,
          .max_operands = 1,
          .flags = remote::flags(
              {{lock_id_flag(), text_flag("file", "FILE", "The state; \"-\" for standard input."),
                remote::unit_flag()}}),
          .run = remote::on_server<remote::Subject::deployment, import_statefile>};
}

}  // namespace loam::cli
