#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/model/records.h"
#include "server/store/store.h"

// The service is the rules of deployments, with no HTTP and no process. Its functions check the
// caller's role, write the audit trail, and throw `Refusal`.
namespace loam::server {

struct Policy {
  /// Addresses of repositories, in which `*` stands for any text. See `repository_key`.
  std::vector<std::string> allowed_repositories;

  [[nodiscard]] bool allows(std::string_view repository) const;
};

struct Caller {
  std::string name;  // A token's name, "github:LOGIN", "scheduler".
  Role role = Role::viewer;
};

struct Call {
  Transaction& tx;
  const Policy& policy;
  Caller caller;
};

void require_role(const Caller& caller, Role needed);
/// `action` is such as "deployments.create". `detail` must hold no secret.
void audit(Transaction& tx, std::string_view actor, std::string_view action,
           std::string_view target, std::string_view detail = {});

}  // namespace loam::server
