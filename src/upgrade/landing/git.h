#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/environment.h"

// A function that gives false has added an error, with the command and what it printed.
namespace loam::upgrade {

/// The Git work tree that a folder lies in.
class WorkTree {
 public:
  /// Nothing if there is none. Runs no program.
  [[nodiscard]] static std::optional<WorkTree> around(const std::string& folder,
                                                      const Environment& environment);

  [[nodiscard]] const std::string& root() const { return root_; }

  /// What engines and programs leave behind, such as states and `.terraform`, does not count as
  /// long as it is untracked.
  [[nodiscard]] bool require_clean(Diagnostics& diagnostics) const;
  /// Whether the branch can be made, and Git knows who commits.
  [[nodiscard]] bool require_can_commit(const std::string& branch, Diagnostics& diagnostics) const;
  /// Commits those of the files that are not ignored on a new branch, and switches to it. After an
  /// error the index, HEAD and the branches are as they were.
  [[nodiscard]] bool commit(const std::string& branch, const std::vector<std::string>& paths,
                            const std::string& message, Diagnostics& diagnostics) const;

 private:
  /// Its output. Nothing after an error.
  std::optional<std::string> git(std::vector<std::string> words, Diagnostics& diagnostics,
                                 const std::string& input = {}) const;
  /// The same for a command whose failure is an answer: then it is empty.
  [[nodiscard]] std::string ask(std::vector<std::string> words,
                                const std::string& input = {}) const;

  std::string root_;
  Environment environment_;
};

/// `require_clean` for each work tree that one of the folders lies in.
[[nodiscard]] bool require_clean_work_trees(const std::vector<std::string>& folders,
                                            const Environment& environment,
                                            Diagnostics& diagnostics);

}  // namespace loam::upgrade
