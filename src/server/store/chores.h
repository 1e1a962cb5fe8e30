#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/store/store.h"

// Work for any one server, done at least once: answering a webhook, updating a comment.
namespace loam::server {

struct Chore {
  std::string kind;
  std::string key;
  std::string body;
  std::int64_t attempts = 0;  // With this one.
  std::int64_t generation = 0;
};

/// A chore of the same kind and key is replaced. If that one is being done, this one follows it.
void schedule_chore(Transaction& tx, const std::string& kind, const std::string& key,
                    std::string_view body);
/// Cheap enough to poll in a reading transaction.
[[nodiscard]] bool has_due_chore(Transaction& tx);
/// The one that is due longest. Nobody else gets it for the time of `lease`.
[[nodiscard]] std::optional<Chore> claim_chore(Transaction& tx, std::chrono::milliseconds lease);
void finish_chore(Transaction& tx, const Chore& chore);
void retry_chore(Transaction& tx, const Chore& chore, std::chrono::milliseconds delay);

}  // namespace loam::server
