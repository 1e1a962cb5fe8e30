#include "server/service/deployments.h"

#include <fmt/core.h>

#include <string>
#include <vector>

#include "base/strings.h"
#include "server/api/messages.h"
#include "server/api/routes/groups.h"
#include "server/api/routes/records.h"

namespace loam::server::api {
namespace {

http::Response post_deployment(const Context& context) {
  const auto wanted = from_json<Deployment>(context.body, Form::request);
  const std::string id = context.parameter("deploymentId");
  if (id.empty()) refuse_argument("Name the deployment with the parameter deploymentId.");
  return context.start_operation(
      [&](const Call& call) { return create_deployment(call, context.name, id, wanted); });
}

std::vector<std::string> update_mask(std::string_view text) {
  std::vector<std::string> mask;
  if (text == "*") {
    for (const Shape::Field& field : shape_of<Deployment>().fields) {
      if (field.access == Shape::Field::Access::input) mask.emplace_back(field.name);
    }
  } else if (!text.empty()) {
    for (const std::string_view path : split(text, ',')) mask.emplace_back(trim(path));
  }
  return mask;
}

http::Response patch_deployment(const Context& context) {
  const auto wanted = from_json<Deployment>(context.body, Form::request);
  const std::vector<std::string> mask = update_mask(context.parameter("updateMask"));
  return context.start_operation(
      [&](const Call& call) { return update_deployment(call, context.name, wanted, mask); });
}

DeletePolicy delete_policy(std::string_view text) {
  if (text == "ABANDON") return DeletePolicy::abandon;
  if (!text.empty() && text != "DELETE" && text != "DELETE_POLICY_UNSPECIFIED") {
    refuse_argument(fmt::format("deletePolicy is {}. Give DELETE or ABANDON.", excerpt(text)));
  }
  return DeletePolicy::destroy;
}

http::Response remove_deployment(const Context& context) {
  const DeletePolicy policy = delete_policy(context.parameter("deletePolicy"));
  const bool force = context.boolean_parameter("force");
  return context.start_operation(
      [&](const Call& call) { return delete_deployment(call, context.name, policy, force); });
}

http::Response post_revision_approval(const Context& context) {
  const std::string plan = context.message_field("planDigest");
  return context.start_operation(
      [&](const Call& call) { return approve_revision(call, context.name, plan); });
}

http::Response post_upload(const Context& context) {
  const std::string name = context.services.store.write(
      [&](Transaction& tx) { return store_upload(context.call(tx), context.name, context.body); });
  return texts_reply({{"name", name}});
}

}  // namespace

Routes deployment_routes() {
  using enum Shape::Kind;
  const Content operation{&shape_of<Operation>()};
  const Content deployment{&shape_of<Deployment>()};
  return {
      list_route({"deployments.list", location_path("/deployments"), Role::viewer,
                  "List deployments", list_records<Deployment>, "ListDeploymentsResponse",
                  "deployments", deployment.shape}),
      get_route<Deployment>("deployments.get", deployment_path(), "Get a deployment"),
      {.id = "deployments.create",
       .method = "POST",
       .path = location_path("/deployments"),
       .role = Role::applier,
       .summary = "Create a deployment and apply it",
       .handle = post_deployment,
       .parameters = {{"deploymentId", text, "The last part of its name."}, request_id_parameter},
       .takes = deployment,
       .gives = operation},
      {.id = "deployments.patch",
       .method = "PATCH",
       .path = deployment_path(),
       .role = Role::applier,
       .summary = "Change a deployment and apply it",
       .handle = patch_deployment,
       .parameters = {{"updateMask", text,
                       "The fields to set, with commas, or * for all. Else those in the body."},
                      request_id_parameter},
       .takes = deployment,
       .gives = operation},
      {.id = "deployments.delete",
       .method = "DELETE",
       .path = deployment_path(),
       .role = Role::applier,
       .summary = "Destroy or abandon a deployment's objects, and delete it",
       .handle = remove_deployment,
       .parameters = {{"deletePolicy", text, "DELETE, or ABANDON to leave the objects."},
                      {"force", boolean, "Delete its revisions too."},
                      request_id_parameter},
       .gives = operation},
      list_route({"revisions.list", deployment_path("/revisions"), Role::viewer,
                  "List a deployment's revisions", list_records<Revision>, "ListRevisionsResponse",
                  "revisions", &shape_of<Revision>()}),
      get_route<Revision>("revisions.get", revision_path(), "Get a revision"),
      {.id = "revisions.approve",
       .method = "POST",
       .path = revision_path(":approve"),
       .role = Role::applier,
       .summary = "Let a waiting revision apply its plan",
       .handle = post_revision_approval,
       .parameters = {request_id_parameter},
       .takes = {message("ApproveRevisionRequest",
                         {text_field("planDigest", "Refuse if another plan is waiting by now.")})},
       .gives = operation},
      {.id = "uploads.create",
       .method = "POST",
       .path = location_path("/uploads"),
       .role = Role::applier,
       .summary = "Upload a folder as a .tar.gz",
       .handle = post_upload,
       .takes = {.media_types = {"application/gzip"}},
       .gives = {message("Upload", {text_field("name", "For uploadSource.upload.")})},
       .body_limit = large_body_limit},
  };
}

}  // namespace loam::server::api
