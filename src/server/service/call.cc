#include "server/service/call.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/os/files.h"
#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/model/refusal.h"
#include "server/store/tables.h"

namespace loam::server {
namespace {

std::string host_in(const std::string& key) { return key.substr(0, key.find('/')); }

}  // namespace

bool Policy::allows(std::string_view repository) const {
  const std::string key = repository_key(repository);
  return std::ranges::any_of(allowed_repositories, [&](const std::string& allowed) {
    const std::string pattern = repository_key(allowed);
    // The host is matched apart, or "*.example.com/*" would allow "other.org/a.example.com/b".
    return allowed == "*" || pattern == key ||
           (os::matches_pattern(pattern, key) &&
            os::matches_pattern(host_in(pattern), host_in(key)) &&
            pattern.starts_with('/') == key.starts_with('/'));
  });
}

void require_role(const Caller& caller, Role needed) {
  if (caller.role >= needed) return;
  throw Refusal(Refusal::Code::permission_denied,
                fmt::format("This needs the role {}, and {} has the role {}. Ask an admin for such "
                            "a token.",
                            name_of(needed), caller.name, name_of(caller.role)));
}

void audit(Transaction& tx, std::string_view actor, std::string_view action,
           std::string_view target, std::string_view detail) {
  put(tx, AuditEntry{.name = "auditEntries/" + random_id("entry"),
                     .actor = std::string(actor),
                     .action = std::string(action),
                     .target = std::string(target),
                     .detail = std::string(detail),
                     .create_time = tx.now()});
}

}  // namespace loam::server
