#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "base/strings.h"
#include "cli/remote/runs.h"
#include "cli/remote/settings.h"
#include "server/client/views.h"
#include "server/model/codec.h"
#include "server/model/names.h"

namespace loam::cli {
namespace {

/// Reads the flags that previews do not have, and gives the fields that they set.
std::vector<std::string> read_deployment_flags(const Arguments& arguments,
                                               server::Deployment& wanted) {
  wanted.drift_check_interval =
      std::chrono::ceil<std::chrono::seconds>(arguments.duration("drift-check-interval"));
  wanted.watch_paths = remote::list_items(arguments, "watch-paths");
  wanted.ignore_webhooks = arguments.on("ignore-webhooks");
  std::vector<std::string> mask;
  if (arguments.has("drift-check-interval")) mask.emplace_back("driftCheckInterval");
  if (arguments.has("watch-paths")) mask.emplace_back("watchPaths");
  if (arguments.has("ignore-webhooks")) mask.emplace_back("ignoreWebhooks");
  for (const std::string& name : remote::list_items(arguments, "remove-env")) {
    mask.push_back("environment." + name);
  }
  return mask;
}

int apply_deployment(const remote::Remote& remote) {
  const Arguments& arguments = remote.arguments;
  const JsonDocument existing = remote.client.find(remote.name);
  const bool is_new = existing.root().is_null() || existing.root()["state"].text() == "DELETED";
  if (is_new && !arguments.has("git-source-repo") && !arguments.has("local-source")) {
    remote::report_misuse(
        remote.invocation.diagnostics,
        fmt::format("There is no deployment {} yet, and a new one needs a source.", remote.name),
        "Give -git-source-repo=URL or -local-source=DIR.");
    return 1;
  }
  server::Deployment wanted;
  std::optional<std::vector<std::string>> mask = remote::read_settings(remote, wanted, is_new);
  if (!mask) return 1;
  for (std::string& field : read_deployment_flags(arguments, wanted)) {
    mask->push_back(std::move(field));
  }
  std::string body = server::to_json(wanted, server::Form::request);
  return remote::await(
      remote,
      is_new ? remote.client.start("POST", remote.location + "/deployments",
                                   {{"deploymentId", server::id_of(remote.name)}}, std::move(body))
             : remote.client.start("PATCH", remote.name, {{"updateMask", join(*mask, ",")}},
                                   std::move(body)));
}

int list_deployments(const remote::Remote& remote) {
  return remote.list("deployments", server::client::deployments_text);
}

int delete_deployment(const remote::Remote& remote) {
  const std::string policy = ascii_lower(remote.arguments.text("delete-policy", "delete"));
  if (policy != "delete" && policy != "abandon") {
    remote::report_misuse(remote.invocation.diagnostics,
                          fmt::format("{} is no policy.", quote(policy)),
                          "Give -delete-policy=delete or -delete-policy=abandon.");
    return 1;
  }
  const bool abandons = policy == "abandon";
  if (!remote.confirmed(
          fmt::format("Delete {} with its state and history, and {}?", server::id_of(remote.name),
                      abandons ? "leave its resources unmanaged" : "destroy all its resources"))) {
    return 1;
  }
  return remote::await(
      remote,
      remote.client.start("DELETE", remote.name,
                          {{"deletePolicy", abandons ? "ABANDON" : "DELETE"}, {"force", "true"}}));
}

}  // namespace

Command deployments_apply_command() {
  return {.summary = "Create or update a deployment on a server, and apply it",
          .description =
              "Has the server plan and apply a configuration as a new revision, and shows its log. "
              "Each flag replaces the setting that it names; the others stay as they are. With no "
              "flag, the deployment's source is applied again. To review first, use loam previews "
              "create and loam previews apply.",
          .example = "loam deployments apply web -local-source=. -input-values=size=2",
          .operands = "DEPLOYMENT",
          .min_operands = 1,
          .max_operands = 1,
          .flags = remote::flags(
              {remote::settings_flags(),
               {text_flag("remove-env", "NAME,...", "Take these variables out of the environment."),
                duration_flag("drift-check-interval",
                              "Look for drift this often, such as 6h; 0 stops."),
                text_flag("watch-paths", "PATTERN,...",
                          "More paths of the repository whose changes affect this deployment."),
                switch_flag("ignore-webhooks", "Neither preview pull requests nor apply merges.")},
               remote::waiting_flags()}),
          .run = remote::on_server<remote::Subject::deployment, apply_deployment>};
}

Command deployments_list_command() {
  return {.summary = "List a server's deployments",
          .description =
              "Shows each deployment's state, lock, drift and latest revision. With -project=- and "
              "-location=-, it lists those of all.",
          .example = "loam deployments list -filter='labels.team=shop'",
          .flags = remote::flags({remote::listing_flags()}),
          .run = remote::on_server<remote::Subject::none, list_deployments>};
}

Command deployments_describe_command() {
  return {.summary = "Show a deployment's settings and status",
          .description =
              "Shows a deployment, with the names of its inputs and environment but not their "
              "values. Its outputs are those of a revision: see loam revisions describe.",
          .example = "loam deployments describe web",
          .operands = "DEPLOYMENT",
          .min_operands = 1,
          .max_operands = 1,
          .flags = remote::flags(),
          .run = remote::on_server<remote::Subject::deployment, remote::describe>};
}

Command deployments_delete_command() {
  return {.summary = "Destroy or abandon a deployment's resources, and delete it",
          .description =
              "Destroys what a deployment manages, and then deletes it with its state and "
              "revisions. On a terminal it asks first.",
          .example = "loam deployments delete web -delete-policy=abandon",
          .operands = "DEPLOYMENT",
          .min_operands = 1,
          .max_operands = 1,
          .flags = remote::flags(
              {{text_flag("delete-policy", "POLICY",
                          "\"delete\" (the default), or \"abandon\" to leave the resources.")},
               remote::waiting_flags()}),
          .run = remote::on_server<remote::Subject::deployment, delete_deployment>};
}

}  // namespace loam::cli
