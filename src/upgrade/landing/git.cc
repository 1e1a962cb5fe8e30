#include "upgrade/landing/git.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <system_error>

#include "base/process.h"
#include "base/strings.h"
#include "hcl/rewrite/document.h"
#include "stack/paths.h"

namespace loam::upgrade {
namespace {

constexpr std::size_t most_dirty_files_shown = 10;

bool is_left_behind(std::string_view path) {
  return std::ranges::any_of(split(path, '/'), [](std::string_view name) {
    return name.starts_with(".terraform") || name == ".loam" || name == "__pycache__" ||
           name == "node_modules" || name.find(".tfstate") != std::string_view::npos;
  });
}

}  // namespace

std::optional<WorkTree> WorkTree::around(const std::string& folder,
                                         const Environment& environment) {
  WorkTree tree;
  tree.root_ = stack::repository_root(folder);
  if (tree.root_.empty()) return std::nullopt;
  tree.environment_ = environment;
  tree.environment_.variables["GIT_OPTIONAL_LOCKS"] = "0";  // Or a status rewrites the index.
  return tree;
}

std::optional<std::string> WorkTree::git(std::vector<std::string> words, Diagnostics& diagnostics,
                                         const std::string& input) const {
  words.insert(words.begin(), "git");
  std::string outcome;
  try {
    ProcessResult result =
        run_process({.command = words, .directory = root_, .environment = environment_}, input);
    if (result.status.succeeded()) return std::move(result.output);
    outcome = fmt::format("It ended with {} and printed:\n\n{}", result.status.text(),
                          hcl::indented(trim(result.output + result.errors), "  "));
  } catch (const std::system_error& error) {
    outcome = fmt::format("Loam {}.", error.what());
  }
  diagnostics.error("git-failed"_code, "Git failed")
      .because(fmt::format("In {}:\n\n  $ {}\n\n{}", root_, join(words, " "), outcome))
      .fix("Mend what Git reports, and run the command again.");
  return std::nullopt;
}

std::string WorkTree::ask(std::vector<std::string> words, const std::string& input) const {
  Diagnostics answered;
  return std::string(trim(git(std::move(words), answered, input).value_or("")));
}

bool WorkTree::require_clean(Diagnostics& diagnostics) const {
  const auto status =
      git({"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"}, diagnostics);
  if (!status) return false;
  std::vector<std::string> dirty;
  for (const std::string_view entry : split(*status, '\0')) {
    if (entry.size() > 3 && !(entry.starts_with("??") && is_left_behind(entry.substr(3)))) {
      dirty.push_back(fmt::format("  {}", entry));
    }
  }
  if (dirty.empty()) return true;
  if (const std::size_t count = dirty.size(); count > most_dirty_files_shown) {
    dirty.resize(most_dirty_files_shown);
    dirty.push_back(fmt::format("  and {} more", count - most_dirty_files_shown));
  }
  diagnostics.error("dirty-work-tree"_code, "The work tree is dirty")
      .because(fmt::format("{} has uncommitted changes, which this command's would mix with:\n\n{}",
                           root_, join(dirty, "\n")))
      .fix("Commit or stash them, or give -allow-dirty.");
  return false;
}

bool WorkTree::require_can_commit(const std::string& branch, Diagnostics& diagnostics) const {
  if (!ask({"rev-parse", "--quiet", "--verify", "refs/heads/" + branch}).empty()) {
    diagnostics.error("upgrade-branch-exists"_code, "The branch exists already")
        .because(fmt::format("The upgrade would be committed on {}.", quote(branch)))
        .fix(fmt::format("Merge that branch, or delete it with: git branch -D {}", branch));
    return false;
  }
  return git({"rev-parse", "--verify", "HEAD"}, diagnostics) &&
         git({"var", "GIT_COMMITTER_IDENT"}, diagnostics);
}

bool WorkTree::commit(const std::string& branch, const std::vector<std::string>& paths,
                      const std::string& message, Diagnostics& diagnostics) const {
  const std::string ignored =
      ask({"check-ignore", "-z", "--stdin"}, join(paths, std::string_view("\0", 1)));
  const auto ignored_paths = split(ignored, '\0');
  const std::set<std::string_view> left_out(ignored_paths.begin(), ignored_paths.end());
  std::string listed;
  for (const std::string& path : paths) {
    if (!left_out.contains(path)) listed += path + '\0';
  }
  const std::string reference = ask({"symbolic-ref", "--quiet", "HEAD"});
  const std::string start = ask({"rev-parse", "HEAD"});
  if (!git({"branch", "--no-track", branch}, diagnostics)) return false;
  if (git({"symbolic-ref", "-m", "loam providers upgrade", "HEAD", "refs/heads/" + branch},
          diagnostics) &&
      git({"update-index", "--add", "--remove", "-z", "--stdin"}, diagnostics, listed) &&
      git({"commit", "--quiet", "--cleanup=whitespace", "--file=-"}, diagnostics, message)) {
    return true;
  }
  if (reference.empty()) {
    git({"update-ref", "--no-deref", "HEAD", start}, diagnostics);
  } else {
    git({"symbolic-ref", "HEAD", reference}, diagnostics);
  }
  git({"reset", "--quiet"}, diagnostics);
  git({"branch", "--delete", "--force", branch}, diagnostics);
  return false;
}

bool require_clean_work_trees(const std::vector<std::string>& folders,
                              const Environment& environment, Diagnostics& diagnostics) {
  std::set<std::string> seen;
  return std::ranges::all_of(folders, [&](const std::string& folder) {
    const std::optional<WorkTree> tree = WorkTree::around(folder, environment);
    return !tree || !seen.insert(tree->root()).second || tree->require_clean(diagnostics);
  });
}

}  // namespace loam::upgrade
