#include "backend/lock_info.h"

#include <utility>

#include "base/clock.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/os/program.h"
#include "base/version.h"

namespace loam::backend {
namespace {

std::string user_and_host() { return os::user_name() + '@' + os::host_name(); }

}  // namespace

LockInfo new_lock_info(std::string operation, std::string path) {
  return {random_uuid(),       std::move(operation),
          user_and_host(),     std::string(compatible_version),
          current_timestamp(), std::move(path)};
}

std::string LockInfo::json() const {
  JsonWriter out;
  out.begin_object().key("ID").string(id).key("Operation").string(operation);
  out.key("Info").string(info).key("Who").string(who).key("Version").string(version);
  out.key("Created").string(created).key("Path").string(path);
  return out.end_object().take();
}

LockInfo LockInfo::from_json(std::string_view text) {
  const auto document = JsonDocument::parse(text);
  if (!document) return {};
  const auto at = [&](std::string_view key) { return std::string(document->root()[key].text()); };
  return {at("ID"),      at("Operation"), at("Who"), at("Version"),
          at("Created"), at("Path"),      at("Info")};
}

}  // namespace loam::backend
