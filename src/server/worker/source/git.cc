#include "server/worker/source/git.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "base/os/files.h"
#include "base/strings.h"
#include "config/module_source.h"
#include "install/modules/version_control.h"
#include "net/url.h"
#include "server/worker/run/failure.h"

namespace loam::server::worker {
namespace {

using install::modules::is_commit_id;

constexpr std::size_t longest_git_output = 2000;
/// Enough to find the commit that was applied last, without the whole history.
constexpr int usual_distance = 50;

/// Git would take these as a refspec or a pattern, and not as one name.
void check_source(const GitSource& source, const std::string& commit) {
  try {
    install::modules::require_plain_repository(source.repo, source.ref);
    if (source.ref.starts_with('+') || source.ref.find_first_of(" ~^:?*[\\") != std::string::npos)
      throw std::runtime_error("its ref is no name of a branch, tag or commit");
    if (!commit.empty() && !is_commit_id(commit))
      throw std::runtime_error("its commit is no whole id");
  } catch (const std::runtime_error& problem) {
    throw RunFailure(fmt::format("The source is refused: {}.", problem.what()), source_error);
  }
}

Environment environment_for_git(Environment environment) {
  // These would turn Git to another repository, or are none of its business.
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
        "GIT_ALTERNATE_OBJECT_DIRECTORIES", "LOAM_SERVER_KEY", "LOAM_DATABASE", "PGPASSWORD"}) {
    environment.variables.erase(name);
  }
  environment.variables["GIT_TERMINAL_PROMPT"] = "0";
  environment.variables["GIT_LFS_SKIP_SMUDGE"] = "1";
  environment.variables["GIT_ALLOW_PROTOCOL"] = "file:git:http:https:ssh";
  return environment;
}

}  // namespace

GitCheckout::GitCheckout(Attempt& attempt, const Run& run, std::string folder, std::string scratch)
    : attempt_(attempt),
      run_(run),
      source_(*run.terraform_blueprint.git_source),
      folder_(std::move(folder)),
      scratch_(std::move(scratch)),
      environment_(environment_for_git(attempt.machine.options().environment)),
      settings_{"gc.auto=0", "maintenance.auto=false", "core.hooksPath=/dev/null",
                "core.fsmonitor=false"} {
  check_source(source_, run.commit);
  create_directories(scratch_, 0700);
  use_credentials();
  std::vector<std::string> init{"init", "--quiet", "--template=", "--initial-branch=main"};
  if (run.commit.size() == 64) init.emplace_back("--object-format=sha256");
  if (!git(std::move(init))) fail("prepare for");
}

GitCheckout::~GitCheckout() {
  os::discard_file(scratch_ + "/key");
  os::discard_file(folder_ + "/.git/FETCH_HEAD");  // It has the address.
}

void GitCheckout::use_credentials() {
  const auto setting = [&](std::string_view name) {
    const auto found = run_.environment.find(fmt::format("{}{}", git_variable_prefix, name));
    return found == run_.environment.end() ? std::string() : found->second;
  };
  auto& variables = environment_.variables;
  const std::optional<net::Url> url = net::Url::parse(source_.repo);
  if (url && url->scheme.starts_with("http")) {
    attempt_.secrets.add_variable({}, url->password.empty() ? url->user : url->password);
    if (const std::string token = setting("TOKEN"); !token.empty()) {
      if (trim(token).find_first_of("\r\n") != std::string::npos ||
          setting("USERNAME").find_first_of("\r\n") != std::string::npos) {
        throw RunFailure("LOAM_GIT_TOKEN and LOAM_GIT_USERNAME must be one line.", source_error);
      }
      variables["LOAM_GIT_TOKEN"] = trim(token);
      variables["LOAM_GIT_USERNAME"] = setting("USERNAME").empty() ? "oauth2" : setting("USERNAME");
      // No helper of the user's may keep the token, and it goes to no host but this one.
      settings_.emplace_back("credential.helper=");
      settings_.push_back(
          fmt::format(R"(credential.{}.helper=!f() {{ printf 'username=%s\npassword=%s\n' )"
                      R"("$LOAM_GIT_USERNAME" "$LOAM_GIT_TOKEN"; }}; f)",
                      url->origin()));
    }
  }
  std::string ssh_options;
  for (const auto& [name, file, option] :
       {std::array{"SSH_KEY", "/key", "-o IdentitiesOnly=yes -i "},
        std::array{"KNOWN_HOSTS", "/known_hosts", "-o UserKnownHostsFile="}}) {
    if (setting(name).empty()) continue;
    const std::string variable = fmt::format("{}{}_FILE", git_variable_prefix, name);
    variables[variable] = scratch_ + file;
    replace_file(scratch_ + file, std::string(trim(setting(name))) + '\n', 0600);
    ssh_options += fmt::format(R"( {}"${}")", option, variable);
  }
  if (ssh_options.empty()) return;
  std::string& ssh = variables["GIT_SSH_COMMAND"];
  ssh = (ssh.empty() ? "ssh" : ssh) + ssh_options;
}

std::optional<std::string> GitCheckout::git(std::vector<std::string> arguments) {
  GuardedCommand command{{"git", "-C", folder_}, scratch_, environment_};
  for (const std::string& setting : settings_)
    command.command.insert(command.command.end(), {"-c", setting});
  std::ranges::move(arguments, std::back_inserter(command.command));
  std::string output;
  const int code = attempt_.execute(command, [&](std::string_view line) {
    if (output.size() + line.size() < longest_git_output) output.append(line) += '\n';
  });
  if (code == 0) return output;
  if (first_complaint_.empty()) first_complaint_ = trim(output);
  return std::nullopt;
}

bool GitCheckout::download(const std::string& name, int depth) {
  std::vector<std::string> fetch{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"};
  if (depth != 0) {
    fetch.push_back(fmt::format("--depth={}", depth));
  } else if (file_kind(folder_ + "/.git/shallow") != FileKind::missing) {
    fetch.emplace_back("--unshallow");
  }
  fetch.insert(fetch.end(), {"--", source_.repo, name});
  // A plain web server cannot leave out history.
  return git(std::move(fetch)) ||
         (depth != 0 && first_complaint_.find("shallow") != std::string::npos && download(name, 0));
}

std::string GitCheckout::resolve(const std::string& name) {
  const std::string output = git({"rev-parse", "--verify", "--quiet", name}).value_or("");
  const std::string_view id = split(trim(output), '\n').back();
  return is_commit_id(id) ? std::string(id) : "";
}

/// Not every server hands out a commit by its id. Empty if it is not found.
std::string GitCheckout::search_for(const std::string& commit, int depth) {
  std::vector<std::pair<std::string, int>> places;
  if (is_commit_id(commit)) places.emplace_back(commit, depth);
  if (run_.trigger && run_.trigger->pull_request != 0) {
    const char* kind = run_.trigger->forge == "gitlab" ? "merge-requests" : "pull";
    places.emplace_back(fmt::format("refs/{}/{}/head", kind, run_.trigger->pull_request), 0);
  }
  places.emplace_back(source_.ref.empty() ? "HEAD" : source_.ref, 0);
  for (const char* kind : {"heads", "tags", "pull", "merge-requests"})
    places.emplace_back(fmt::format("refs/{0}/*:refs/searched/{0}/*", kind), 0);
  for (const auto& [name, its_depth] : places) {
    if (!download(name, its_depth)) continue;
    if (std::string found = resolve(commit + "^{commit}"); !found.empty()) return found;
  }
  return {};
}

std::string GitCheckout::fetch() {
  constexpr std::size_t short_id = 7;
  std::string commit;
  if (!run_.commit.empty()) {
    commit = search_for(run_.commit, 1);
  } else if (download(source_.ref.empty() ? "HEAD" : source_.ref, 1)) {
    commit = resolve("FETCH_HEAD^{commit}");
  } else if (source_.ref.size() >= short_id && install::modules::is_hexadecimal(source_.ref)) {
    commit = search_for(source_.ref, 1);
  }
  if (commit.empty()) fail("fetch");
  first_complaint_.clear();
  return commit;
}

bool GitCheckout::leads_to(const std::string& commit, const std::string& other) {
  const auto is_ancestor = [&](const std::string& older, const std::string& newer) {
    return git({"merge-base", "--is-ancestor", older, newer}).has_value();
  };
  if (commit == other) return true;
  if (!is_commit_id(other) || (download(commit, usual_distance) && is_ancestor(other, commit)))
    return false;
  if (!search_for(other, 0).empty()) return is_ancestor(commit, other);
  // It is gone from the repository, unless that has just become unreachable.
  if (!download(source_.ref.empty() ? "HEAD" : source_.ref, 0)) fail("read the history of");
  return false;
}

std::string GitCheckout::check_out(const std::string& commit) {
  first_complaint_.clear();
  std::string tree = resolve(commit + "^{tree}");
  if (tree.empty() || !git({"checkout", "--quiet", "--detach", commit, "--"})) fail("check out");
  return tree;
}

void GitCheckout::fail(std::string_view action) const {
  const std::string shown = config::shown_module_source(source_.repo);
  const std::string& wanted = run_.commit.empty() ? source_.ref : run_.commit;
  throw RunFailure(fmt::format("Cannot {} {} of {}. Check the address, the ref and the "
                               "credentials. Git said: {}",
                               action, wanted.empty() ? "the default branch" : wanted, shown,
                               replace_all(first_complaint_, source_.repo, shown)),
                   source_error);
}

}  // namespace loam::server::worker
