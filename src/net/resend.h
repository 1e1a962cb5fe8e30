#pragma once

#include "net/http.h"

namespace loam::net {

/// Sends once more, with new credentials, if a server refuses those that had seemed valid.
/// `renewable` has a `forget()`, and is null where asking again would give the same ones.
template <typename Credentials, typename Send, typename IsRefusal>
[[nodiscard]] Response send_renewing(const Credentials* renewable, const Send& send,
                                     const IsRefusal& is_refusal) {
  Response reply = send();
  if (renewable == nullptr || !is_refusal(reply)) return reply;
  renewable->forget();
  Response second = send();
  second.attempts += reply.attempts - 1;  // The one that was refused took no effect.
  return second;
}

[[nodiscard]] inline bool is_unauthorized(const Response& reply) { return reply.status == 401; }

}  // namespace loam::net
