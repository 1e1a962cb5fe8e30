#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "server/http/message.h"
#include "server/model/records.h"
#include "server/model/shape.h"

namespace loam::server::api {

struct Context;

/// How a request shows that it may be made.
enum class Proof : std::uint8_t {
  token,      // In `Authorization`, or by a session's cookie.
  form,       // A token in the form field `token`.
  link,       // The query of a signed URI.
  signature,  // Of a webhook, which the handler checks.
  none,
};

struct Parameter {
  std::string_view name;
  Shape::Kind kind;
  std::string_view description;
};

/// A body. It is JSON if it has a shape, and there is none if both are empty.
struct Content {
  const Shape* shape = nullptr;
  std::vector<std::string_view> media_types;
};

inline constexpr std::size_t usual_body_limit = std::size_t{1} << 20;
inline constexpr std::size_t large_body_limit = std::size_t{128} << 20;  // States and uploads.

/// One thing that the server does. Dispatch, the checks of role, parameters and body size, the
/// OpenAPI document and the metrics all follow from this.
struct Route {
  std::string_view id;  // "deployments.create"
  std::string_view method;
  std::string path;  // "/v1/tokens/{token}"
  Role role = Role::admin;
  std::string_view summary;
  http::Response (*handle)(const Context&) = nullptr;
  std::vector<Parameter> parameters;
  Content takes;
  Content gives;
  std::size_t body_limit = usual_body_limit;
  Proof proof = Proof::token;
  int status = 200;           // On success.
  bool for_browsers = false;  // Without a token, it answers with the sign-in page.
};
using Routes = std::vector<Route>;

/// The table.
[[nodiscard]] const Routes& routes();

struct Match {
  const Route* route;
  /// The path up to its last variable, without "/v1/": the record that it is about, or its parent.
  std::string name;
};
/// Where the table has nothing, gives a route that tells a viewer so.
[[nodiscard]] Match find_route(std::string_view method, std::string_view path);

}  // namespace loam::server::api
