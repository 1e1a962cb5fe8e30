#pragma once

#include <string>

#include "server/api/context.h"

namespace loam::server::api {

/// What a signed URI may be used for. It is good for nothing else.
struct Link {
  std::string route;  // The id.
  std::string owner;  // A deployment, revision or preview.
  std::string unit;
  std::string lock_id;
  bool draft = false;
};

inline constexpr Parameter link_parameter{"token", Shape::Kind::text, "As the signed URI has it."};

/// Gives the URI, which lasts a quarter of an hour and acts as the caller's token.
[[nodiscard]] std::string sign_link(const Context& context, Transaction& tx, const Link& link);
/// Of a request by `Proof::link`. Throws `Refusal` if it was signed for another route.
[[nodiscard]] Link followed_link(const Context& context);

}  // namespace loam::server::api
