#include "server/service/operations.h"

#include <fmt/core.h>

#include <string>

#include "base/version.h"
#include "server/api/messages.h"
#include "server/api/routes/groups.h"
#include "server/api/routes/records.h"
#include "server/model/names.h"

namespace loam::server::api {
namespace {

http::Response post_cancellation(const Context& context) {
  context.services.store.write(
      [&](Transaction& tx) { cancel_operation(context.call(tx), context.name); });
  return json_reply();
}

http::Response remove_operation(const Context& context) {
  context.services.store.write(
      [&](Transaction& tx) { delete_operation(context.call(tx), context.name); });
  return json_reply();
}

std::string version_json(const std::string& location) {
  JsonWriter out;
  out.begin_object().key("name");
  out.string(fmt::format("{}/terraformVersions/{}", location, compatible_version));
  return out.key("state").string("ACTIVE").end_object().take();
}

http::Response list_versions(const Context& context) {
  Page page(context);
  page.offer(version_json(context.name), 1);
  return page.reply();
}

http::Response get_version(const Context& context) {
  if (id_of(context.name) == compatible_version)
    return json_reply(version_json(parent_of(context.name)));
  throw Refusal(Refusal::Code::not_found,
                fmt::format("Loam runs configurations only as version {}.", compatible_version));
}

}  // namespace

Routes operation_routes() {
  const std::string operation = location_path("/operations/{operation}");
  const Shape* version =
      message("TerraformVersion", {text_field("name", "Ends in the version that Loam behaves as."),
                                   text_field("state", "Always ACTIVE.")});
  return {
      list_route({"operations.list", location_path("/operations"), Role::viewer, "List operations",
                  list_records<Operation>, "ListOperationsResponse", "operations",
                  &shape_of<Operation>()}),
      get_route<Operation>("operations.get", operation, "Get an operation"),
      {.id = "operations.cancel",
       .method = "POST",
       .path = operation + ":cancel",
       .role = Role::planner,
       .summary = "Cancel an operation, with the role that starting it needs",
       .handle = post_cancellation,
       .takes = {empty_message()},
       .gives = {empty_message()}},
      {.id = "operations.delete",
       .method = "DELETE",
       .path = operation,
       .role = Role::applier,
       .summary = "Forget an operation that is done",
       .handle = remove_operation,
       .gives = {empty_message()}},
      list_route({"terraformVersions.list", location_path("/terraformVersions"), Role::viewer,
                  "List the engine's versions", list_versions, "ListTerraformVersionsResponse",
                  "terraformVersions", version}),
      {.id = "terraformVersions.get",
       .method = "GET",
       .path = location_path("/terraformVersions/{version}"),
       .role = Role::viewer,
       .summary = "Get a version of the engine",
       .handle = get_version,
       .gives = {version}},
  };
}

}  // namespace loam::server::api
