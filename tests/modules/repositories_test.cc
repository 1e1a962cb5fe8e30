#include "base/hash.h"
#include "base/strings.h"
#include "modules/fixture.h"

namespace loam::install::modules {
namespace {

/// `repo.git` has the commits "# 1", tagged v1, and "# 2".
class GitModules : public Modules {
 protected:
  GitModules() {
    folder.write(".gitconfig",
                 "[user]\nname = t\nemail = t@t.test\n[init]\ndefaultBranch = main\n");
    shell("git init -q repo.git");
    first = commit("# 1");
    shell("git -C repo.git tag -a -m release v1");
    commit("# 2");
    environment.variables["GIT_TRACE"] = folder.path("trace");
  }

  std::string commit(const std::string& text) const {
    folder.write("repo.git/main.tf", text);
    folder.write("repo.git/sub/main.tf", text + " sub");
    return std::string(trim(shell("cd repo.git; git add .; git commit -qm c; git rev-parse HEAD")));
  }
  /// The commands that have talked to a server since the last call.
  [[nodiscard]] std::string transfers() const {
    return shell(
        "touch trace; grep -oE 'built-in: git (ls-remote|fetch|clone)' trace | cut -d' ' -f3 | "
        "xargs printf '%s '; rm trace");
  }

  std::string first;
  std::string url = "git::file://" + folder.path("repo.git");
};

TEST_F(GitModules, SelectsEachKindOfRevision) {
  shell("cd repo.git; git branch feature/x v1; git branch both; git tag both v1");
  const std::pair<std::string, const char*> cases[] = {{"", "# 2"},
                                                       {"?ref=main&depth=1", "# 2"},
                                                       {"?ref=v1", "# 1"},
                                                       {"?ref=tags/v1", "# 1"},
                                                       {"?ref=feature%2Fx", "# 1"},
                                                       {"?ref=" + first, "# 1"},
                                                       {"?ref=" + first.substr(0, 8), "# 1"},
                                                       {"?ref=main~1", "# 1"},
                                                       {"?ref=both", "# 1"},
                                                       {"?ref=both&depth=1", "# 2"}};
  for (const auto& [query, text] : cases) {
    remove_tree(settings.cache_directory);
    call(url + query);
    ASSERT_EQ(get(), Codes()) << query << said;
    EXPECT_EQ(installed(), text) << query;
  }
  EXPECT_FALSE(folder.exists("root/.terraform/modules/a/.git"));
}

TEST_F(GitModules, ABranchMovesEvenIfItsNameCouldBeACommit) {
  shell("git -C repo.git branch 2024");
  create_directories(layout.directory);
  const Hosts hosts(settings, environment);
  const Fetcher fetcher(hosts, layout, settings.cache_directory, false);
  EXPECT_TRUE(fetcher.fetch(url + "?ref=2024").package.is_moving);
  EXPECT_FALSE(fetcher.fetch(url + "?ref=" + first.substr(0, 8)).package.is_moving);
}

TEST_F(GitModules, FetchesEachCommitOnce) {
  folder.write("root/main.tf", block("a", url + "?ref=v1") + block("b", url + "//sub?ref=v1"));
  ASSERT_EQ(get(), Codes());
  EXPECT_EQ(transfers(), "ls-remote fetch ");
  ASSERT_EQ(get(), Codes());
  EXPECT_EQ(transfers(), " ");
  ASSERT_EQ(get_afresh(), Codes());
  EXPECT_EQ(transfers(), "ls-remote ");
  call(url + "?ref=" + first);
  ASSERT_EQ(get(), Codes());
  EXPECT_EQ(transfers(), " ");
  call(url + "?ref=" + first.substr(0, 7));
  ASSERT_EQ(get(), Codes());
  EXPECT_EQ(transfers(), "ls-remote ");
}

TEST_F(GitModules, ABranchMovesOnAnUpgradeAndInANewCheckout) {
  call(url + "?ref=main");
  ASSERT_EQ(get(), Codes());
  commit("# 3");
  ASSERT_EQ(get(), Codes());
  EXPECT_EQ(installed(), "# 2");
  ASSERT_EQ(get(true), Codes());
  EXPECT_EQ(installed(), "# 3");
  commit("# 4");
  ASSERT_EQ(get_afresh(), Codes());
  EXPECT_EQ(installed(), "# 4");
}

TEST_F(GitModules, FetchesSiblingsTogetherAndReportsEachFailureAtItsCall) {
  shell("git clone -q repo.git other.git");
  folder.write("root/main.tf", block("a", url + "?ref=none") + block("b", url + "?ref=v1") +
                                   block("c", "git::" + folder.path("other.git")));
  EXPECT_EQ(get(), Codes{"module-download"});
  EXPECT_TRUE(mentioned("Fetching 3 module packages"));
  EXPECT_EQ(installed("b/main.tf") + installed("c/main.tf"), "# 1# 2");
}

TEST_F(GitModules, BringsSubmodulesAndIgnoresTheRepositoryOfAHook) {
  shell(
      "git init -q outer.git; cd outer.git; git submodule -q add ../repo.git inner; "
      "git commit -qm c");
  environment.variables["GIT_DIR"] = folder.path("repo.git/.git");
  call("git::" + folder.path("outer.git") + "//inner");
  ASSERT_EQ(get(), Codes()) << said;
  EXPECT_EQ(installed("a/inner/main.tf"), "# 2");
  EXPECT_FALSE(folder.exists("root/.terraform/modules/a/inner/.git"));
}

TEST_F(GitModules, ShorthandsFollowTheUsersGitSettings) {
  for (const char* start : {"https://github.com/acme/", "https://bitbucket.org/acme/"}) {
    shell("git config --global --add url.file://$HOME/.insteadOf " + std::string(start));
  }
  for (const char* source :
       {"github.com/acme/repo/sub?ref=v1", "bitbucket.org/acme/repo//sub?ref=v1"}) {
    call(source);
    ASSERT_EQ(get_afresh(), Codes()) << said;
    EXPECT_EQ(installed("a/sub/main.tf"), "# 1 sub");
  }
}

TEST_F(GitModules, SettingsForTheProjectsFolderApply) {
  folder.write("work.inc",
               "[url \"file://" + folder.path() + "/\"]\ninsteadOf = https://g.test/\n");
  shell("git config --global includeIf.gitdir:$HOME/root/.path $HOME/work.inc");
  for (const char* ref : {"v1", "main~1"}) {
    call("git::https://g.test/repo.git?ref=" + std::string(ref));
    ASSERT_EQ(get(), Codes()) << said;
    EXPECT_EQ(installed(), "# 1");
  }
}

TEST_F(GitModules, SshGetsTheKeyWhichIsThenRemoved) {
  // Stands in for ssh: notes the key, and runs the remote command here.
  folder.write("bin/ssh",
               "#!/bin/sh\n[ \"$1\" = -i ] && cat \"$2\" > \"$HOME/seen\"\n"
               "for last; do :; done\ncd \"$HOME\"; exec sh -c \"$last\"\n",
               0755);
  environment.variables["GIT_ALLOW_PROTOCOL"] = "ssh";
  environment.variables["GIT_SSH_COMMAND"] = "../bin/ssh";  // From the root module.
  call("git@g.test:" + folder.path("repo.git") + "?sshkey=" + to_base64("hunter2>>>"));
  ASSERT_EQ(get(), Codes()) << said;
  EXPECT_EQ(folder.read("seen"), "hunter2>>>");
  EXPECT_FALSE(mentioned("sshkey"));
  EXPECT_EQ(shell("grep -rlE 'hunter2|sshkey' cache || true"), "");
  call("git::me@g.test:repo.git?ref=v1");
  ASSERT_EQ(get(), Codes()) << said;
  EXPECT_EQ(installed(), "# 1");
}

TEST_F(GitModules, ALinkLeadsNoModuleOutOfItsPackage) {
  folder.write("elsewhere/main.tf", "");
  shell("ln -s $HOME/elsewhere repo.git/out");
  commit(block("b", "./out") + "#");
  call(url);
  EXPECT_EQ(get(), Codes{"module-escapes-package"});
  call(url + "//out");
  EXPECT_EQ(get(), Codes{"module-subfolder"});
}

TEST_F(GitModules, ASourceIsNeverAnOptionOrACommand) {
  const std::pair<std::string, const char*> cases[] = {
      {"git::ext::touch ran://x", "transports ext and fd"},
      {"git::EXT://touch", "transports ext and fd"},
      {"git::--upload-pack=touch ran://x", "dash"},
      {"git::ssh://-oProxyCommand=touch/x", "dash"},
      {"git::ssh://%2DoProxyCommand=touch/x", "dash"},
      {"git::ssh://-oProxyCommand=touch@g.test/x", "dash"},
      {"git@-oProxyCommand=touch:x", "dash"},
      {"git::me@g.test:-x", "dash"},
      {"hg::ssh://-oProxyCommand=touch/x", "dash"},
      {url + "?ref=--orphan=x", "dash"},
      {url + "%0Ahost=x", "control character"},
      {url + "?ref=a&ref=b", "twice"},
      {url + "?sshkey=hunter2!", "base64"},
      {url + "?checksum=00", "only an archive"},
      {"svn::https://g.test/x", "no way to fetch"}};
  for (const auto& [source, cause] : cases) expect_refused(source, cause);
  EXPECT_EQ(transfers(), " ");
  expect_refused(url + "; touch $HOME/ran", "git ls-remote failed");
  expect_refused(url + "?ref=$(touch $HOME/ran)", "git checkout failed");
  EXPECT_FALSE(folder.exists("ran"));
}

TEST_F(GitModules, WhatGitPrintsLosesItsCredentials) {
  folder.write("bin/git",
               "#!/bin/sh\ncase $* in *://*) echo \"fatal: '$*'\" >&2; exit 128; esac\nexec "
               "/usr/bin/git \"$@\"\n",
               0755);
  expect_refused("git::https://me:hunter2@g.test/a.git?token=hunter2", "https://g.test/a.git");
}

TEST_F(Modules, FetchesFromMercurial) {
  if (shell("command -v hg || true").empty()) GTEST_SKIP() << "hg is not installed";
  environment.variables["HGUSER"] = "t";
  shell(
      "hg init repo; cd repo; echo '# 1' > main.tf; hg commit -qAm c; hg tag v1; "
      "echo '# 2' > main.tf; hg commit -qm c");
  call("hg::file://" + folder.path("repo?ref=v1"));
  ASSERT_EQ(get(), Codes()) << said;
  EXPECT_EQ(installed(), "# 1\n");
  call("hg::" + folder.path("repo"));
  ASSERT_EQ(get(), Codes()) << said;
  EXPECT_EQ(installed(), "# 2\n");
}

}  // namespace
}  // namespace loam::install::modules
