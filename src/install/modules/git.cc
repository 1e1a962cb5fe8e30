#include <map>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "base/hash.h"
#include "base/os/streams.h"
#include "base/strings.h"
#include "install/modules/getters.h"
#include "install/modules/tree.h"
#include "install/modules/version_control.h"

namespace loam::install::modules {
namespace {

struct GitSource {
  std::string url;
  std::string ref;  // Empty for the default branch.
  bool has_depth = false;
  std::string ssh_key;
};

GitSource read_git_source(Location location) {
  GitSource source{.ref = location.take("ref"), .has_depth = !location.take("depth").empty()};
  // A plus that was not encoded reads as a space.
  const auto key = from_base64(replace_all(location.take("sshkey"), " ", "+"));
  if (!key) throw std::runtime_error("sshkey must be a private key in base64");
  source.ssh_key = *key;
  source.url = location.text();
  require_plain_repository(source.url, source.ref);
  return source;
}

/// What a ref stands for on the server.
struct RemoteRef {
  std::string name;    // What to fetch. Empty if only the whole history can tell.
  std::string commit;  // Empty if it is not known.
};

class GitFetch {
 public:
  GitFetch(const Getting& getting, const GitSource& source, bool may_prompt)
      : source_(source),
        layout_(getting.layout),
        origin_(getting.store, "git::" + source.url),
        git_{{"git", "-c", "protocol.ext.allow=never", "-c", "gc.auto=0", "-c",
              "maintenance.auto=false", "-c", "advice.detachedHead=false"},
             getting.hosts.environment(),
             getting.store.cancellation()} {
    auto& variables = git_.environment.variables;
    // These are set when Loam runs in a hook, and would turn Git to the user's own repository.
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                             "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"}) {
      variables.erase(name);
    }
    if (!may_prompt) {
      variables["GIT_TERMINAL_PROMPT"] = "0";
      if (variables.emplace("SSH_ASKPASS", "false").second) {
        variables["SSH_ASKPASS_REQUIRE"] = "force";
      }
    }
    if (!source.ssh_key.empty()) {
      variables["LOAM_SSH_KEY"] = origin_.scratch("key");
      replace_file(variables["LOAM_SSH_KEY"], source.ssh_key, 0600);
      std::string& ssh = variables["GIT_SSH_COMMAND"];
      ssh = (ssh.empty() ? "ssh" : ssh) + " -i \"$LOAM_SSH_KEY\"";
    }
  }

  [[nodiscard]] Package get() const {
    if (const auto known = is_commit_id(source_.ref) ? origin_.find(source_.ref) : std::nullopt) {
      return {known->package};
    }
    // The clone lies where OpenTofu's would, so that settings under `includeIf "gitdir:…"` apply.
    const Staging staging(layout_.data_directory, source_.url, git_.cancellation);
    const std::string clone = staging.path("clone");
    git_.run(layout_.directory, {"init", "--quiet", "--", clone});
    git_.run(clone, {"remote", "add", "--", "origin", source_.url});
    const RemoteRef ref = resolve(clone);
    const bool is_moving = ref.name.starts_with("refs/heads/") ||
                           (!ref.name.starts_with("refs/tags/") && !is_hexadecimal(source_.ref));
    if (const auto known = origin_.find(ref.commit)) {
      return {.folder = known->package, .is_moving = is_moving};
    }
    if (ref.name.empty() || !fetch_one_commit(ref.name, clone)) clone_history(ref, clone);
    if (file_kind(clone + "/.gitmodules") == FileKind::regular) {
      git_.run(clone, {"submodule", "update", "--quiet", "--init", "--recursive"});
    }
    // The branch may have moved since it was resolved.
    const std::string commit = commit_id_in(git_.run(clone, {"rev-parse", "HEAD"}));
    remove_git_data(clone);
    copy_tree(clone, origin_.scratch("files"));
    const Note note{origin_.keep("files")};
    origin_.note(commit, note);
    return {.folder = note.package, .is_moving = is_moving};
  }

 private:
  /// For commands that reach the server. They run in the root module, where a relative path in the
  /// user's settings starts, as in `GIT_SSH_COMMAND="ssh -i key"`.
  [[nodiscard]] VersionControl git_for(const std::string& clone) const {
    VersionControl git = git_;
    git.environment.variables["GIT_DIR"] = clone + "/.git";
    return git;
  }

  /// Commits by the names of refs, with annotated tags followed.
  [[nodiscard]] std::map<std::string, std::string> list_refs(const std::string& clone,
                                                             const std::string& ref) const {
    const std::string listing =
        git_for(clone).run(layout_.directory, {"ls-remote", "--", "origin", ref, ref + "^{}"});
    std::map<std::string, std::string> commits;
    for (const std::string_view line : split(listing, '\n')) {
      const auto columns = split(line, '\t');
      if (columns.size() != 2 || !is_commit_id(columns[0])) continue;
      const std::string name = replace_all(columns[1], "^{}", "");
      if (name != columns[1] || !commits.contains(name)) commits[name] = columns[0];
    }
    return commits;
  }

  /// Chooses as `git checkout` does in a fresh clone or, given a depth, as `git clone --branch`.
  [[nodiscard]] RemoteRef resolve(const std::string& clone) const {
    const std::string ref = source_.ref.empty() ? "HEAD" : source_.ref;
    if (is_commit_id(ref)) return {ref, ref};
    const auto commits = list_refs(clone, ref);
    const std::string branch = "refs/heads/" + ref;
    const std::string tag = "refs/tags/" + ref;
    // The tag wins unless the branch is the default one, which a clone will tell.
    if (!source_.has_depth && commits.contains(branch) && commits.contains(tag)) return {};
    for (const std::string& name : {ref, "refs/" + ref, branch, tag}) {
      if (const auto found = commits.find(name); found != commits.end()) {
        return {name, found->second};
      }
    }
    constexpr std::size_t short_id = 7;
    return {.commit = ref.size() >= short_id && is_hexadecimal(ref) ? origin_.complete(ref) : ""};
  }

  /// False if the server cannot do that.
  [[nodiscard]] bool fetch_one_commit(const std::string& name, const std::string& folder) const {
    if (!git_for(folder).attempt(layout_.directory,
                                 {"fetch", "--quiet", "--depth=1", "--no-tags",
                                  "--no-recurse-submodules", "--", "origin", name})) {
      return false;
    }
    git_.run(folder, {"checkout", "--quiet", "--detach", "FETCH_HEAD", "--"});
    return true;
  }

  void clone_history(const RemoteRef& ref, const std::string& folder) const {
    remove_tree(folder);
    git_.run(layout_.directory, {"clone", "--quiet", "--origin=origin", "--", source_.url, folder});
    const std::string& wanted = ref.commit.empty() ? source_.ref : ref.commit;
    if (!wanted.empty()) git_.run(folder, {"checkout", "--quiet", wanted, "--"});
  }

  /// It is large, differs between fetches of one commit, and holds the URL's credentials.
  static void remove_git_data(const std::string& folder) {
    for (const DirectoryEntry& entry : list_directory(folder)) {
      if (entry.name == ".git") {
        remove_tree(folder + "/.git");
      } else if (entry.kind == FileKind::directory && !entry.is_link) {
        remove_git_data(resolve_path(folder, entry.name));
      }
    }
  }

  const GitSource& source_;
  const Layout& layout_;
  Origin origin_;
  VersionControl git_;
};

}  // namespace

Package get_git(const Getting& getting, Location location) {
  const GitSource source = read_git_source(std::move(location));
  // Fetches run side by side, so they may not prompt. On a terminal, one that fails is repeated
  // alone, and may then ask for a password or about a host's key.
  try {
    return GitFetch(getting, source, false).get();
  } catch (const std::runtime_error&) {
    const bool stopped =
        getting.store.cancellation() != nullptr && getting.store.cancellation()->requested();
    if (stopped || !os::has_terminal()) throw;
  }
  static std::mutex terminal;
  const std::lock_guard lock(terminal);
  return GitFetch(getting, source, true).get();
}

}  // namespace loam::install::modules
