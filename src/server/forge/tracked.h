#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "server/forge/forge.h"
#include "server/service/call.h"

namespace loam::server::forge {

/// How long a fact about a forge is kept after its last change.
inline constexpr std::chrono::days memory{400};

/// What Loam has done for a pull request, or for a commit that was pushed without one.
struct Tracked {
  struct Entry {
    std::string preview;
    std::string revision;
    std::string problem;  // Why it lacks the one or the other.
  };

  Trigger trigger;  // Its commit is the pull request's head.
  PullRequest::State state = PullRequest::State::open;
  std::string head_branch;  // Empty for a fork.
  std::string base_branch;
  std::string landed_as;
  net::Instant updated;
  std::string approved_by;  // Who let the present head of a fork be planned, by a comment.
  std::map<std::string, Entry> entries;  // By deployment.
};

/// The same for all triggers of one pull request: "github/owner/name#12",
/// "gitlab/group/name@COMMIT".
[[nodiscard]] std::string subject_of(const Trigger& trigger);
[[nodiscard]] std::optional<Tracked> find_tracked(Transaction& tx, const Trigger& trigger);
/// Also has the comment and the commit status brought up to date.
void put_tracked(Transaction& tx, const Tracked& tracked);

[[nodiscard]] Trigger trigger_of(const std::string& forge, const std::string& repository,
                                 const PullRequest& request);
/// What is stored of the request, brought up to date: previews that are of no more use are deleted.
/// The caller stores the result. Throws `ForgeError` if `request` is older than what was seen.
[[nodiscard]] Tracked observe(const Call& call, const Trigger& trigger, const PullRequest& request);
/// Deletes its preview, if it has one, and so cancels that one's run.
void discard_preview(const Call& call, Tracked::Entry& entry);

/// Remembers the pull request that a commit landed, which a forge may be slow to tell from the
/// commit.
void note_landing(Transaction& tx, const Trigger& trigger, const std::string& landed_as);
/// Zero if there is none.
[[nodiscard]] std::int64_t noted_landing(Transaction& tx, const Trigger& commit);

}  // namespace loam::server::forge
