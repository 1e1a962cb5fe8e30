#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>

#include "backend/lock_info.h"
#include "base/hash.h"
#include "server/api/messages.h"
#include "server/api/routes/groups.h"
#include "server/api/routes/records.h"
#include "server/service/states.h"

// The protocol of the `http` state backend.
namespace loam::server::api {
namespace {

constexpr std::size_t lock_body_limit = std::size_t{16} << 10;

std::string content_md5(std::string_view body) { return to_base64(digest(Digest::md5, body)); }

/// Clients take 404 for "no state yet", and would plan to create everything again.
Deployment deployment_of_backend(Transaction& tx, const std::string& name) {
  if (std::optional<Deployment> found = find<Deployment>(tx, name)) return std::move(*found);
  throw Refusal(Refusal::Code::failed_precondition, fmt::format("There is no {}.", name));
}

http::Response holder_reply(const Lock& lock, const std::string& name, int status) {
  const backend::LockInfo info{.id = lock.lock_id,
                               .operation = lock.operation,
                               .who = lock.who,
                               .version = lock.version,
                               .created = format_time(lock.create_time),
                               .path = name,
                               .info = lock.info};
  return {.status = status, .content_type = json_type, .body = info.json()};
}

backend::LockInfo offered_lock(const Context& context) {
  backend::LockInfo info = backend::LockInfo::from_json(context.body);
  if (info.id.empty()) refuse_argument("The body must be a lock, with its ID.");
  return info;
}

http::Response read_backend_state(const Context& context) {
  std::optional<std::string> state = context.services.store.write([&](Transaction& tx) {
    deployment_of_backend(tx, context.name);
    return export_state(context.call(tx), context.name, context.parameter("unit"));
  });
  if (!state) return {.status = 204};
  net::Fields headers{{"Content-MD5", content_md5(*state)}};
  return {.content_type = json_type, .body = std::move(*state), .headers = std::move(headers)};
}

http::Response write_backend_state(const Context& context) {
  const std::string checksum = context.request.header("Content-MD5");
  if (!checksum.empty() && checksum != content_md5(context.body)) {
    refuse_argument("The state does not match its Content-MD5 header.");
  }
  context.services.store.write([&](Transaction& tx) {
    replace_state(context.call(tx), context.name, context.parameter("unit"),
                  context.parameter("ID"), context.body);
  });
  return json_reply();
}

http::Response delete_backend_state(const Context& context) {
  context.services.store.write([&](Transaction& tx) {
    delete_state(context.call(tx), context.name, context.parameter("unit"),
                 context.parameter("ID"));
  });
  return json_reply();
}

http::Response lock_backend_state(const Context& context) {
  const backend::LockInfo info = offered_lock(context);
  return context.services.store.write([&](Transaction& tx) {
    if (const auto held = current_lock(tx, deployment_of_backend(tx, context.name))) {
      // A client whose first answer was lost asks again.
      return held->lock_id == info.id ? json_reply() : holder_reply(*held, context.name, 423);
    }
    lock_deployment(context.call(tx), context.name,
                    {info.id, info.operation, info.info, info.who, info.version});
    return json_reply();
  });
}

http::Response unlock_backend_state(const Context& context) {
  const backend::LockInfo info = offered_lock(context);
  return context.services.store.write([&](Transaction& tx) {
    if (const auto held = current_lock(tx, deployment_of_backend(tx, context.name))) {
      if (held->lock_id != info.id) return holder_reply(*held, context.name, 409);
      unlock_deployment(context.call(tx), context.name, info.id);
    }
    return json_reply();
  });
}

}  // namespace

Routes backend_routes() {
  const Content any_json{.media_types = {json_type}};
  const auto route = [&](std::string_view id, std::string_view method, std::string_view summary,
                         http::Response (*handle)(const Context&), std::size_t body_limit) {
    return Route{.id = id,
                 .method = method,
                 .path = deployment_path("/state"),
                 .role = Role::applier,
                 .summary = summary,
                 .handle = handle,
                 .parameters = {unit_parameter, {"ID", Shape::Kind::text, "Of the lock held."}},
                 .takes = body_limit == 0 ? Content() : any_json,
                 .gives = method == "GET" ? any_json : Content{empty_message()},
                 .body_limit = body_limit};
  };
  return {
      route("backend.read", "GET", "Read the state; 204 if there is none", read_backend_state, 0),
      route("backend.write", "POST", "Replace the state", write_backend_state, large_body_limit),
      route("backend.delete", "DELETE", "Delete the state", delete_backend_state, 0),
      route("backend.lock", "LOCK", "Take the lock; 423 names its holder", lock_backend_state,
            lock_body_limit),
      route("backend.unlock", "UNLOCK", "Release the lock; 409 names its holder",
            unlock_backend_state, lock_body_limit),
  };
}

}  // namespace loam::server::api
