#include "server/forge/history.h"

#include <algorithm>

#include "server/forge/tracked.h"

namespace loam::server::forge {
namespace {

/// Each costs a request. What lies further back counts as part of the oldest landing.
constexpr int most_traced_commits = 100;

}  // namespace

const std::vector<Landing>& History::since(const std::string& start) {
  if (!landings_.contains(start)) landings_[start] = trace(start);
  return landings_[start];
}

std::vector<Landing> History::trace(const std::string& start) {
  std::map<std::string, Commit> commits{{head_, {}}};
  if (!start.empty() && compare(start, head_)) commits = compare(start, head_)->commits;

  // Along first parents, which leaves out the commits of what was merged.
  std::vector<Landing> found;
  std::string at = head_;
  for (int traced = 0; traced < most_traced_commits && commits.contains(at); ++traced) {
    const std::vector<PullRequest>& requests = merged_with(at);
    const auto landed = std::ranges::find(requests, at, &PullRequest::landed_as);
    // A rebase or a fast-forward puts all of a request's commits on the branch.
    const bool belongs_to_later =
        !found.empty() &&
        (found.back().request
             ? std::ranges::count(requests, found.back().request->number, &PullRequest::number) > 0
             : landed == requests.end());
    if (!belongs_to_later) {
      found.push_back({at, {}, std::nullopt, commits[at]});
      if (landed != requests.end()) found.back().request = *landed;
    }
    at = commits[at].first_parent;
    found.back().before = at;
  }
  if (!found.empty() && at != start) found.back().before.clear();
  std::ranges::reverse(found);
  return found;
}

const ChangedFiles& History::files_of(const Landing& landing) {
  const Range range{landing.before, landing.commit};
  if (files_.contains(range)) return files_[range];
  ChangedFiles files;
  if (!landing.before.empty()) {
    if (const auto& comparison = compare(landing.before, landing.commit)) files = comparison->files;
    // A pull request's own list may be longer than a comparison's.
    if (!files.complete && landing.request) {
      files = errand_.forge.files_of(
          repository_, errand_.forge.pull_request(repository_, landing.request->number));
    }
  }
  return files_[range] = std::move(files);
}

const std::optional<Comparison>& History::compare(const std::string& base,
                                                  const std::string& head) {
  const Range range{base, head};
  if (!comparisons_.contains(range)) {
    comparisons_[range] = errand_.forge.compare(repository_, base, head);
  }
  return comparisons_[range];
}

const std::vector<PullRequest>& History::merged_with(const std::string& commit) {
  if (merged_.contains(commit)) return merged_[commit];
  Trigger trigger;
  trigger.forge = errand_.forge_name;
  trigger.repository = repository_;
  trigger.commit = commit;
  const std::int64_t noted =
      errand_.store.read([&](Transaction& tx) { return noted_landing(tx, trigger); });

  std::vector<PullRequest> requests = errand_.forge.pull_requests_with(repository_, commit);
  const auto is_other = [&](const PullRequest& request) {
    return request.state != PullRequest::State::merged || request.base_branch != branch_;
  };
  std::erase_if(requests, is_other);
  if (noted != 0 && std::ranges::count(requests, noted, &PullRequest::number) == 0) {
    PullRequest request = errand_.forge.pull_request(repository_, noted);
    if (!is_other(request)) requests.push_back(std::move(request));
  }
  return merged_[commit] = std::move(requests);
}

}  // namespace loam::server::forge
