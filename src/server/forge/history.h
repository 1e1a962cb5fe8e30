#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/forge/errands.h"

namespace loam::server::forge {

/// One move of a branch: a merged pull request, or the commits that were pushed between two.
struct Landing {
  std::string commit;  // Where the branch stood afterwards.
  std::string before;  // Empty if that is unknown, or if the branch was rewritten.
  std::optional<PullRequest> request;
  Commit details;  // Of `commit`, if the forge listed it.
};

/// How a branch came to its head. Asks the forge for each fact once.
class History {
 public:
  History(const Errand& errand, std::string repository, std::string branch, std::string head)
      : errand_(errand),
        repository_(std::move(repository)),
        branch_(std::move(branch)),
        head_(std::move(head)) {}

  /// Oldest first. None if `start` has the head already. From an unknown `start`, just the last.
  [[nodiscard]] const std::vector<Landing>& since(const std::string& start);
  [[nodiscard]] const ChangedFiles& files_of(const Landing& landing);

 private:
  [[nodiscard]] std::vector<Landing> trace(const std::string& start);
  [[nodiscard]] const std::optional<Comparison>& compare(const std::string& base,
                                                         const std::string& head);
  [[nodiscard]] const std::vector<PullRequest>& merged_with(const std::string& commit);

  using Range = std::pair<std::string, std::string>;

  const Errand& errand_;
  std::string repository_;
  std::string branch_;
  std::string head_;
  std::map<std::string, std::vector<Landing>> landings_;
  std::map<Range, std::optional<Comparison>> comparisons_;
  std::map<Range, ChangedFiles> files_;
  std::map<std::string, std::vector<PullRequest>> merged_;
};

}  // namespace loam::server::forge
