#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/forge/forge.h"
#include "server/service/call.h"

// The chores that webhooks cause. Each asks the forge how things stand and does what is then left
// to do, so it may be done twice, late or in any order.
namespace loam::server::forge {

/// Stores the chore for a hint, in place of an earlier one for the same thing.
void schedule_errand(Transaction& tx, const std::string& forge, const Hint& hint);

struct Errand {
  Store& store;
  const Policy& policy;
  Forge& forge;
  std::string forge_name;
  /// A forge's API can lag behind its webhooks. Early attempts wait for it; later ones take what
  /// it says.
  bool patient = false;

  /// A call in the name of somebody on the forge.
  [[nodiscard]] Call call(Transaction& tx, const std::string& login) const {
    return {tx, policy, {forge_name + ":" + login, Role::applier}};
  }
};

enum class Outcome : std::uint8_t { done, look_again };

/// Does a chore of `schedule_errand`, by one of the next three.
Outcome run_errand(const Errand& errand, const std::string& kind, const Json& body);
/// Gives each deployment that the pull request affects a preview of its head.
Outcome follow_pull_request(const Errand& errand, const Hint& hint);
/// Gives each deployment of the branch a revision for each merge or push that affects it, in order.
Outcome follow_branch(const Errand& errand, const Hint& hint);
Outcome obey_command(const Errand& errand, const Hint& hint);
/// Brings the comment and the commit status up to date.
void report(const Errand& errand, const Trigger& trigger, const std::string& public_url);

struct Command {
  enum class Verb : std::uint8_t { plan, approve };
  Verb verb = Verb::plan;
  std::string commit;  // To approve.
};
/// From a comment's first line.
[[nodiscard]] std::optional<Command> parse_command(std::string_view comment);

}  // namespace loam::server::forge
