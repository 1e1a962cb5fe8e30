#include "server/service/previews.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/api/messages.h"
#include "server/api/routes/groups.h"
#include "server/api/routes/links.h"
#include "server/api/routes/records.h"
#include "server/service/deployments.h"
#include "server/store/blobs.h"

namespace loam::server::api {
namespace {

http::Response post_preview(const Context& context) {
  const auto wanted = from_json<Preview>(context.body, Form::request);
  return context.start_operation([&](const Call& call) {
    return create_preview(call, context.name, context.parameter("previewId"), wanted);
  });
}

http::Response remove_preview(const Context& context) {
  return context.start_operation(
      [&](const Call& call) { return delete_preview(call, context.name); });
}

http::Response post_preview_apply(const Context& context) {
  return context.start_operation(
      [&](const Call& call) { return apply_preview(call, context.name); });
}

http::Response post_preview_approval(const Context& context) {
  return context.start_operation(
      [&](const Call& call) { return approve_preview(call, context.name); });
}

/// A Terragrunt tree has a saved plan for each unit, and one JSON for all.
http::Response post_preview_export(const Context& context) {
  const std::string unit = context.message_field("unit");
  JsonWriter out;
  out.begin_object().key("result").begin_object();
  context.services.store.write([&](Transaction& tx) {
    const std::string name = require<Preview>(tx, context.name).name;
    const std::vector<std::string> units = blob_parts(tx, name, Blob::plan);
    if (units.empty()) {
      throw Refusal(Refusal::Code::failed_precondition,
                    "The preview has no plan: it has not ended, or it failed.");
    }
    if (std::binary_search(units.begin(), units.end(), unit)) {
      out.key("binarySignedUri").string(sign_link(context, tx, {"links.getPlan", name, unit}));
    } else if (!unit.empty()) {
      throw Refusal(Refusal::Code::not_found,
                    fmt::format("The preview has no plan for the unit {}.", excerpt(unit)));
    }
    out.key("jsonSignedUri").string(sign_link(context, tx, {"links.getPlanJson", name}));
  });
  return json_reply(out.end_object().end_object().take());
}

http::Response download_plan(const Context& context, Blob kind) {
  const Link link = followed_link(context);
  std::string plan = context.services.store.write([&](Transaction& tx) {
    std::optional<std::string> found = find_blob(tx, {link.owner, kind, link.unit});
    if (!found) throw Refusal(Refusal::Code::not_found, "The preview has been deleted.");
    audit(tx, context.caller().name, "previews.export", link.owner, link.unit);
    return std::move(*found);
  });
  return {.content_type = std::string(context.route.gives.media_types[0]), .body = std::move(plan)};
}

Route plan_link_route(std::string_view id, const char* path, std::string_view media_type,
                      http::Response (*handle)(const Context&)) {
  return {.id = id,
          .method = "GET",
          .path = path,
          .role = Role::applier,
          .summary = "Download an exported plan",
          .handle = handle,
          .parameters = {link_parameter},
          .gives = {.media_types = {media_type}},
          .proof = Proof::link};
}

}  // namespace

Routes preview_routes() {
  const Content operation{&shape_of<Operation>()};
  const Shape* exported = message(
      "PreviewResult", {text_field("binarySignedUri", "The saved plan. In a tree, name a unit."),
                        text_field("jsonSignedUri", "The plan as `loam show -json` gives it.")});
  return {
      list_route({"previews.list", location_path("/previews"), Role::viewer, "List previews",
                  list_records<Preview>, "ListPreviewsResponse", "previews", &shape_of<Preview>()}),
      get_route<Preview>("previews.get", preview_path(), "Get a preview"),
      {.id = "previews.create",
       .method = "POST",
       .path = location_path("/previews"),
       .role = Role::planner,
       .summary = "Plan, with or without a deployment",
       .handle = post_preview,
       .parameters = {{"previewId", Shape::Kind::text, "The last part of its name. Else random."},
                      request_id_parameter},
       .takes = {&shape_of<Preview>()},
       .gives = operation},
      {.id = "previews.delete",
       .method = "DELETE",
       .path = preview_path(),
       .role = Role::planner,
       .summary = "Delete a preview",
       .handle = remove_preview,
       .parameters = {request_id_parameter},
       .gives = operation},
      {.id = "previews.apply",
       .method = "POST",
       .path = preview_path(":apply"),
       .role = Role::applier,
       .summary = "Make a preview's changes, and no others",
       .handle = post_preview_apply,
       .parameters = {request_id_parameter},
       .takes = {empty_message()},
       .gives = operation},
      {.id = "previews.approve",
       .method = "POST",
       .path = preview_path(":approve"),
       .role = Role::applier,
       .summary = "Let a waiting preview, such as a fork's, run",
       .handle = post_preview_approval,
       .parameters = {request_id_parameter},
       .takes = {empty_message()},
       .gives = operation},
      {.id = "previews.export",
       .method = "POST",
       .path = preview_path(":export"),
       .role = Role::applier,
       .summary = "Get links to a preview's plan, which holds secrets",
       .handle = post_preview_export,
       .takes = {message("ExportPreviewRequest", {text_field("unit", unit_parameter.description)})},
       .gives = {message("ExportPreviewResponse", {{"result", exported, "The links."}})}},
      plan_link_route("links.getPlan", "/v1/links/plan", "application/octet-stream",
                      [](const Context& context) { return download_plan(context, Blob::plan); }),
      plan_link_route(
          "links.getPlanJson", "/v1/links/planJson", json_type,
          [](const Context& context) { return download_plan(context, Blob::plan_json); }),
  };
}

}  // namespace loam::server::api
