#include "server/forge/errands.h"

#include <fmt/core.h>

#include <stdexcept>

#include "base/strings.h"
#include "server/forge/rest.h"
#include "server/store/chores.h"

namespace loam::server::forge {
namespace {

constexpr const char* pull_request_chore = "pull-request";
constexpr const char* command_chore = "command";
constexpr const char* branch_chore = "branch";

}  // namespace

void schedule_errand(Transaction& tx, const std::string& forge, const Hint& hint) {
  JsonWriter body;
  body.begin_object();
  body.key("forge").string(forge);
  body.key("repository").string(hint.repository);
  body.key("pullRequest").integer(hint.pull_request);
  body.key("comment").integer(hint.comment);
  body.key("branch").string(hint.branch);
  body.key("commit").string(hint.commit);
  body.end_object();

  const std::string place = forge + "/" + ascii_lower(hint.repository);
  switch (hint.kind) {
    case Hint::Kind::pull_request:
      return schedule_chore(tx, pull_request_chore, fmt::format("{}#{}", place, hint.pull_request),
                            body.text());
    case Hint::Kind::comment:
      return schedule_chore(tx, command_chore,
                            fmt::format("{}#{}/{}", place, hint.pull_request, hint.comment),
                            body.text());
    case Hint::Kind::push:
      return schedule_chore(tx, branch_chore, place + ":" + net::percent_encode(hint.branch, "/"),
                            body.text());
  }
}

Outcome run_errand(const Errand& errand, const std::string& kind, const Json& body) {
  Hint hint;
  hint.repository = text_of(body["repository"]);
  hint.pull_request = number_of(body["pullRequest"]);
  hint.comment = number_of(body["comment"]);
  hint.branch = text_of(body["branch"]);
  hint.commit = text_of(body["commit"]);
  if (kind == pull_request_chore) return follow_pull_request(errand, hint);
  if (kind == command_chore) return obey_command(errand, hint);
  if (kind == branch_chore) return follow_branch(errand, hint);
  throw std::runtime_error("This release of Loam does not know such a chore.");
}

}  // namespace loam::server::forge
