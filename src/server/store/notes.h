#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "server/store/store.h"

// Small encrypted facts that expire: request ids, deliveries, sessions, what is known of a pull
// request. A key starts with its kind, as in "request/…", and is not encrypted.
namespace loam::server {

void put_note(Transaction& tx, const std::string& key, std::string_view text,
              std::chrono::seconds lifetime);
[[nodiscard]] std::optional<std::string> find_note(Transaction& tx, const std::string& key);
void erase_note(Transaction& tx, const std::string& key);
void erase_expired_notes(Transaction& tx);

}  // namespace loam::server
