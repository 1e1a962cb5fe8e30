#include "server/service/states.h"

#include <optional>
#include <string>
#include <utility>

#include "server/api/messages.h"
#include "server/api/routes/groups.h"
#include "server/api/routes/links.h"
#include "server/api/routes/records.h"

namespace loam::server::api {
namespace {

std::string demanded_lock_id(const Context& context) {
  std::string id = context.message_field("lockId");
  if (id.empty()) refuse_argument("Give the lockId, which :exportLock tells.");
  return id;
}

Lock held_lock(Transaction& tx, const std::string& name) {
  std::optional<Lock> lock = current_lock(tx, require<Deployment>(tx, name));
  if (!lock) throw Refusal(Refusal::Code::failed_precondition, "The deployment is not locked.");
  return std::move(*lock);
}

std::string exported_state(const Call& call, const Link& link) {
  std::optional<std::string> state = export_state(call, link.owner, link.unit, link.draft);
  if (state) return std::move(*state);
  throw Refusal(Refusal::Code::not_found,
                link.draft ? "There is no draft: nothing has been imported under this lock."
                           : "There is no such state. In a Terragrunt tree, name a unit. A "
                             "configuration with a backend of its own keeps its state there.");
}

http::Response post_lock(const Context& context) {
  return context.start_operation(
      [&](const Call& call) { return lock_deployment(call, context.name); });
}

http::Response post_unlock(const Context& context) {
  const std::string id = demanded_lock_id(context);
  return context.start_operation(
      [&](const Call& call) { return unlock_deployment(call, context.name, id); });
}

http::Response get_lock(const Context& context) {
  return record_reply(
      context.services.store.read([&](Transaction& tx) { return held_lock(tx, context.name); }));
}

http::Response post_state_export(const Context& context) {
  const Link link{.route = "links.getState",
                  .owner = context.name,
                  .unit = context.message_field("unit"),
                  .draft = context.message_field("draft") == "true"};
  const std::string uri = context.services.store.write([&](Transaction& tx) {
    exported_state(context.call(tx), link);  // Refuses now what the link would not give.
    return sign_link(context, tx, link);
  });
  return texts_reply({{"signedUri", uri}});
}

http::Response post_state_import(const Context& context) {
  const Link link{"links.putState", context.name, context.message_field("unit"),
                  demanded_lock_id(context)};
  const std::string uri = context.services.store.write([&](Transaction& tx) {
    if (held_lock(tx, context.name).lock_id != link.lock_id) {
      throw Refusal(Refusal::Code::aborted, "The deployment is locked with another lockId.");
    }
    return sign_link(context, tx, link);
  });
  return texts_reply({{"signedUri", uri}});
}

http::Response post_state_deletion(const Context& context) {
  const std::string id = demanded_lock_id(context);
  const std::string unit = context.message_field("unit");
  context.services.store.write(
      [&](Transaction& tx) { delete_state(context.call(tx), context.name, unit, id); });
  return json_reply();
}

http::Response get_linked_state(const Context& context) {
  const Link link = followed_link(context);
  return {.content_type = json_type, .body = context.services.store.write([&](Transaction& tx) {
            return exported_state(context.call(tx), link);
          })};
}

http::Response put_linked_state(const Context& context) {
  const Link link = followed_link(context);
  context.services.store.write([&](Transaction& tx) {
    import_state(context.call(tx), link.owner, link.unit, link.lock_id, context.body);
  });
  return json_reply();
}

Route state_verb(std::string_view id, std::string path, std::string_view summary,
                 http::Response (*handle)(const Context&), const Shape* takes, const Shape* gives) {
  Route route{.id = id,
              .method = "POST",
              .path = std::move(path),
              .role = Role::applier,
              .summary = summary,
              .handle = handle,
              .takes = {takes},
              .gives = {gives}};
  if (gives == &shape_of<Operation>()) route.parameters.push_back(request_id_parameter);
  return route;
}

}  // namespace

Routes state_routes() {
  const Shape* operation = &shape_of<Operation>();
  const Shape* statefile =
      message("Statefile", {text_field("signedUri", "Needs no token, and lasts 15 minutes.")});
  const MessageField unit = text_field("unit", unit_parameter.description);
  const MessageField lock = text_field("lockId", "Of the lock that the caller holds.");
  const MessageField draft{"draft", scalar(Shape::Kind::boolean),
                           "What was imported since the lock."};
  return {
      state_verb("deployments.lock", deployment_path(":lock"), "Lock the state", post_lock,
                 empty_message(), operation),
      state_verb("deployments.unlock", deployment_path(":unlock"),
                 "Store what was imported, and unlock the state", post_unlock,
                 message("UnlockDeploymentRequest", {lock}), operation),
      {.id = "deployments.exportLock",
       .method = "GET",
       .path = deployment_path(":exportLock"),
       .role = Role::applier,
       .summary = "See who holds the lock",
       .handle = get_lock,
       .gives = {&shape_of<Lock>()}},
      state_verb("deployments.exportState", deployment_path(":exportState"),
                 "Get a link to the state", post_state_export,
                 message("ExportDeploymentStatefileRequest", {draft, unit}), statefile),
      state_verb("revisions.exportState", revision_path(":exportState"),
                 "Get a link to the state as a revision left it", post_state_export,
                 message("ExportRevisionStatefileRequest", {unit}), statefile),
      state_verb("deployments.importState", deployment_path(":importState"),
                 "Get a link to PUT a state to", post_state_import,
                 message("ImportStatefileRequest", {lock, unit}), statefile),
      state_verb("deployments.deleteState", deployment_path(":deleteState"), "Delete the state",
                 post_state_deletion, message("DeleteStatefileRequest", {lock, unit}),
                 empty_message()),
      {.id = "links.getState",
       .method = "GET",
       .path = "/v1/links/state",
       .role = Role::applier,
       .summary = "Download an exported state",
       .handle = get_linked_state,
       .parameters = {link_parameter},
       .gives = {.media_types = {json_type}},
       .proof = Proof::link},
      {.id = "links.putState",
       .method = "PUT",
       .path = "/v1/links/state",
       .role = Role::applier,
       .summary = "Upload a state, as a draft until the unlock",
       .handle = put_linked_state,
       .parameters = {link_parameter},
       .takes = {.media_types = {json_type}},
       .gives = {empty_message()},
       .body_limit = large_body_limit,
       .proof = Proof::link},
  };
}

}  // namespace loam::server::api
