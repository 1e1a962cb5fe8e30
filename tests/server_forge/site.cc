#include "server_forge/site.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/process.h"
#include "base/strings.h"

namespace loam::test {

Site::Site() {
  git("", {"init", "-q", "--bare", "-b", "main", "infra.git"});
  git("", {"init", "-q", "-b", "main", "work"});
}

std::string Site::git(const std::string& where, std::vector<std::string> words,
                      bool may_fail) const {
  words.insert(words.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@example.com"});
  ProcessOptions options;
  options.command = words;
  options.directory = folder.path(where);
  options.environment.variables = {{"PATH", "/usr/local/bin:/usr/bin:/bin"},
                                   {"HOME", folder.path()}};
  const ProcessResult result = run_process(options);
  if (result.status.succeeded()) return std::string(trim(result.output));
  if (may_fail) return {};
  throw std::runtime_error(join(words, " ") + ": " + result.output + result.errors);
}

std::string Site::resolve(const std::string& ref) const {
  return git("infra.git", {"rev-parse", "-q", "--verify", ref + "^{commit}"}, true);
}

std::vector<std::vector<std::string>> Site::log(const std::string& from,
                                                const std::string& to) const {
  const std::string lines =
      git("infra.git", {"rev-list", "--topo-order", "--reverse", "--parents", from + ".." + to});
  std::vector<std::vector<std::string>> commits;
  for (const std::string_view line : split(lines, '\n')) {
    const auto ids = split(line, ' ');
    if (!line.empty()) commits.emplace_back(ids.begin(), ids.end());
  }
  return commits;
}

std::vector<Site::Change> Site::changes(const std::string& from, const std::string& to) const {
  const std::string lines = git("infra.git", {"diff", "--name-status", "-M", from + "..." + to});
  std::vector<Change> found;
  for (const std::string_view line : split(lines, '\n')) {
    const auto parts = split(line, '\t');
    if (line.empty()) continue;
    found.push_back({std::string(parts.back()), std::string(parts.size() == 3 ? parts[1] : "")});
  }
  return found;
}

std::vector<Site::Pull> Site::pulls_with(const std::string& commit) const {
  std::vector<Pull> found;
  for (const auto& [number, pull] : pulls) {
    if (pull.head == commit || std::ranges::count(pull.landed_commits, commit) > 0) {
      found.push_back(pull);
    }
  }
  return found;
}

Site::Note* Site::note(std::int64_t id) {
  const auto found = std::ranges::find(notes, id, &Note::id);
  return found == notes.end() ? nullptr : &*found;
}

std::string Site::commit_on(const std::string& parent, const Files& files) {
  if (!parent.empty()) git("work", {"checkout", "-q", "--detach", parent});
  for (const auto& [path, content] : files) {
    if (content.empty()) {
      remove_tree(folder.path("work/" + path));
    } else {
      folder.write("work/" + path, content);
    }
  }
  git("work", {"add", "-A"});
  git("work", {"commit", "-q", "--allow-empty", "-m", fmt::format("Change {}", events.size())});
  return git("work", {"rev-parse", "HEAD"});
}

std::string Site::push(const std::string& branch, const Files& files) {
  std::string commit = commit_on(resolve("refs/heads/" + branch), files);
  force_push(branch, commit);
  return commit;
}

void Site::force_push(const std::string& branch, const std::string& commit) {
  git("work", {"push", "-q", "-f", address(), commit + ":refs/heads/" + branch});
  events.push_back({.kind = Event::Kind::push, .branch = branch, .commit = commit});
}

void Site::announce(Pull& pull, const std::string& action) {
  ++pull.version;
  events.push_back({.action = action, .pull = pull});
}

std::int64_t Site::open(const Files& files, bool from_fork, const std::string& base) {
  const auto number = static_cast<std::int64_t>(pulls.size()) + 1;
  const std::string start = resolve(base);
  pulls[number] = {.number = number,
                   .branch = fmt::format("topic/{}", number),
                   .base = base,
                   .head = start,
                   .fork_point = start,
                   .from_fork = from_fork};
  update(number, files);
  events.back().action = "opened";
  return number;
}

std::string Site::update(std::int64_t number, const Files& files) {
  Pull& pull = pulls.at(number);
  pull.head = commit_on(pull.head, files);
  // A fork's commits are on no branch of the repository.
  git("work",
      {"push", "-q", "-f", address(), fmt::format("{}:refs/pull/{}/head", pull.head, number),
       fmt::format("{}:refs/merge-requests/{}/head", pull.head, number)});
  if (!pull.from_fork) force_push(pull.branch, pull.head);
  announce(pull, "synchronize");
  return pull.head;
}

void Site::retarget(std::int64_t number, const std::string& base) {
  pulls.at(number).base = base;
  announce(pulls.at(number), "edited");
}

void Site::set_state(std::int64_t number, const std::string& state) {
  pulls.at(number).state = state;
  announce(pulls.at(number), state == "open" ? "reopened" : "closed");
}

std::string Site::merge(std::int64_t number, Merge method) {
  Pull& pull = pulls.at(number);
  const std::string before = resolve(pull.base);
  git("work", {"checkout", "-q", "--detach", before});
  if (method == Merge::commit) git("work", {"merge", "-q", "--no-ff", "--no-edit", pull.head});
  if (method == Merge::rebase) git("work", {"cherry-pick", "--ff", before + ".." + pull.head});
  if (method == Merge::squash) {
    git("work", {"merge", "-q", "--squash", pull.head});
    commit_on({}, {});
  }
  pull.method = method;
  pull.landed_as = git("work", {"rev-parse", "HEAD"});
  force_push(pull.base, pull.landed_as);
  for (const auto& commit : log(before, pull.landed_as)) pull.landed_commits.push_back(commit[0]);
  set_state(number, "merged");
  return pull.landed_as;
}

std::int64_t Site::say(std::int64_t number, const Account& author, const std::string& body) {
  notes.push_back({++last_note_, number, author, body});
  events.push_back({.kind = Event::Kind::note,
                    .action = "created",
                    .pull = pulls.at(number),
                    .note = notes.back()});
  return last_note_;
}

}  // namespace loam::test
