#include <fmt/core.h>
#include <netinet/in.h>
#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <optional>

#include "base/process.h"
#include "provisioner/rig.h"

namespace loam::provisioner {
namespace {

constexpr const char* sshd = "/usr/sbin/sshd";

int free_port() {
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  EXPECT_EQ(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

/// A real sshd on loopback, which lets in the key `user` and certificates signed by `authority`.
class Ssh : public Rig {
 protected:
  void SetUp() override {
    if (file_kind(sshd) == FileKind::missing) GTEST_SKIP() << "openssh-server is not installed";
    tool("for key in host user stranger authority; do ssh-keygen -qt ed25519 -N '' -f $key; done");
    folder.write(
        "sshd_config",
        fmt::format("ListenAddress 127.0.0.1:{0}\nHostKey {1}/host\n"
                    "AuthorizedKeysFile {1}/user.pub\n"
                    "TrustedUserCAKeys {1}/authority.pub\n"
                    "SetEnv HOME={1}\n"  // So that the user's shell start-up files do not run.
                    "StrictModes no\nUsePAM no\nPidFile none\n",
                    port, folder.path()));
    if (::geteuid() == 0) create_directories("/run/sshd");  // A root sshd demands it.
    start_server();
    connection = {{"host", text("127.0.0.1")},
                  {"port", Value::integer(port)},
                  {"user", text(user)},
                  {"private_key", text(folder.read("user"))},
                  {"script_path", text(folder.path("script %RAND%"))},
                  {"timeout", text("60s")}};
  }

  void start_server() {
    start(server, {sshd, "-D", "-e", "-f", folder.path("sshd_config")}, "listening");
  }

  void tool(const std::string& command) {
    const ProcessResult result = run_process({{"sh", "-c", command}, folder.path(), environment});
    ASSERT_TRUE(result.status.succeeded()) << result.errors;
  }

  void start(std::optional<Process>& process, const Lines& command, std::string_view when_ready) {
    process.emplace(ProcessOptions{command, folder.path(), environment, false, true});
    for (std::string said; said.find(when_ready) == std::string::npos;) {
      const std::string more = read_all(process->output().get(), command[0], 1);
      ASSERT_FALSE(more.empty()) << said;
      said += more;
    }
  }

  void set(const char* name, const std::string& value) {
    connection.emplace_back(name, text(value));
  }
  std::string remote(const Lines& script) {
    return provision("remote-exec", {{"inline", texts(script)}});
  }
  std::string copy(const std::string& source, const std::string& destination) {
    return provision("file",
                     {{"source", text(source)}, {"destination", text(folder.path(destination))}});
  }

  const int port = free_port();
  const std::string user = ::getpwuid(::geteuid())->pw_name;
  std::optional<Process> server;
};

TEST_F(Ssh, RunsInlineCommandsAsOneScriptAndThenBlanksIt) {
  ASSERT_EQ(remote({"X=a", "echo $X; echo b >&2", "false", R"(printf %s "$0")"}), "ok");
  EXPECT_EQ(lines.front(), "Connecting to remote host via SSH...");
  EXPECT_EQ(count("  Private key: true") + count("Connected!") + count("a") + count("b"), 4);
  EXPECT_EQ(read_file(lines.back()), "");
}

TEST_F(Ssh, RunsScriptsInOrderUntilOneFails) {
  folder.write("first", "#!/bin/cat\nshown\n");
  folder.write("second", "exit 3");
  EXPECT_EQ(provision("remote-exec", {{"script", text("first")}}), "ok");
  EXPECT_TRUE(mentions(provision("remote-exec", {{"scripts", texts({"first", "second", "first"})}}),
                       "Process exited with status 3"));
  EXPECT_EQ(count("shown"), 1);
  EXPECT_TRUE(mentions(provision("remote-exec", {{"script", text("absent")}}), "absent"));
}

TEST_F(Ssh, CopiesContentFilesAndFolders) {
  const std::string large(5 << 20, 'x');
  folder.write("tree/it's a file", "a");
  folder.write("tree/inner/large", large);
  create_directories(folder.path("there"));
  EXPECT_EQ(
      provision("file", {{"content", text("")}, {"destination", text(folder.path("$empty"))}}),
      "ok");
  EXPECT_EQ(folder.read("$empty"), "");
  EXPECT_EQ(copy("tree/it's a file", "one"), "ok");
  EXPECT_EQ(folder.read("one"), "a");
  EXPECT_EQ(copy("tree", "there"), "ok");
  EXPECT_TRUE(folder.read("there/tree/inner/large") == large);
  EXPECT_EQ(copy("tree/", "there"), "ok");
  EXPECT_EQ(folder.read("there/it's a file"), "a");
  EXPECT_EQ(copy("tree", "new"), "ok");
  EXPECT_EQ(folder.read("new/it's a file"), "a");

  EXPECT_TRUE(mentions(copy("tree/", "absent"), "Upload failed"));
  EXPECT_TRUE(mentions(copy("one", "absent/one"), "Upload failed"));
  EXPECT_TRUE(mentions(copy("absent", "one"), "not a file or folder"));
}

TEST_F(Ssh, ChecksTheHostKey) {
  set("host_key", folder.read("host.pub"));
  EXPECT_EQ(remote({"true"}), "ok");
  set("host_key", folder.read("stranger.pub"));
  set("timeout", "1ms");
  EXPECT_TRUE(mentions(remote({"true"}), "is not the expected one"));
}

TEST_F(Ssh, LogsInWithAnRsaKeyOrACertificate) {
  tool("ssh-keygen -qt rsa -b 2048 -m PEM -N '' -f rsa && mv rsa.pub user.pub");
  set("private_key", folder.read("rsa"));
  EXPECT_EQ(remote({"true"}), "ok");
  tool(fmt::format("ssh-keygen -qs authority -I test -n {} stranger.pub", user));
  set("private_key", folder.read("stranger"));
  set("certificate", folder.read("stranger-cert.pub"));
  EXPECT_EQ(remote({"true"}), "ok");
}

TEST_F(Ssh, UsesAndForwardsTheAgent) {
  std::optional<Process> agent;
  start(agent, {"ssh-agent", "-D", "-a", folder.path("agent")}, "Agent pid");
  environment.variables["SSH_AUTH_SOCK"] = folder.path("agent");
  tool("ssh-add -q user");
  set("private_key", "");
  ASSERT_EQ(remote({"ssh-add -L"}), "ok");
  EXPECT_EQ(lines.back() + "\n", folder.read("user.pub"));

  connection.emplace_back("agent", Value::boolean(false));
  set("timeout", "1ms");
  EXPECT_TRUE(mentions(remote({"true"}), "authentication failed"));
}

TEST_F(Ssh, GoesThroughABastion) {
  set("bastion_host", "127.0.0.1");
  set("bastion_host_key", folder.read("host.pub"));
  ASSERT_EQ(remote({"seq 20000"}), "ok");
  EXPECT_EQ(count("Using configured bastion host..."), 1);
  EXPECT_EQ(lines.back(), "20000");
  folder.write("large", std::string(5 << 20, 'x'));
  EXPECT_EQ(copy("large", "copy"), "ok");
  EXPECT_EQ(folder.read("copy").size(), 5U << 20);

  set("bastion_private_key", folder.read("stranger"));
  set("timeout", "1ms");
  EXPECT_TRUE(mentions(remote({"true"}), "authentication failed"));
}

TEST_F(Ssh, TriesAgainUntilTheTimeout) {
  // The first attempt finds nobody; the server is back before the second.
  server.reset();
  int attempts = 0;
  on_line = [&](std::string_view line) {
    if (!line.starts_with("Connecting") || ++attempts != 2) return;
    start_server();
  };
  EXPECT_EQ(remote({"true"}), "ok");
  server.reset();
  set("timeout", "0.01s");
  EXPECT_TRUE(mentions(remote({"true"}), "timeout - last error: cannot connect"));
}

TEST_F(Ssh, StopsOnCancellation) {
  EXPECT_TRUE(mentions(remote({"echo cancel", "sleep 1000"}), "connection was lost"));
  EXPECT_TRUE(mentions(remote({"true"}), "interrupted"));
}

TEST_F(Ssh, RefusesWhatItCannotDoByName) {
  const Arguments good = connection;
  for (const auto& [name, value, cause] :
       {std::tuple{"type", "winrm", "winrm"},
        {"type", "telnet", "telnet"},
        {"target_platform", "windows", "target_platform"},
        {"proxy_host", "127.0.0.1", "proxy_host"},
        {"agent_identity", "key", "agent_identity"},
        {"host", "", R"("host" is empty)"},
        {"private_key", "~/.ssh/id_rsa", "private key cannot be read"},
        {"certificate", "nonsense", "certificate"},
        {"host_key", "ssh-rsa", "host key"}}) {
    connection = good;
    set(name, value);
    EXPECT_TRUE(mentions(remote({"true"}), cause));
    EXPECT_TRUE(lines.empty());
  }
  connection = good;
  connection.emplace_back("password", Value::unknown(Type::string()));
  EXPECT_TRUE(mentions(remote({"true"}), R"("password" refers to an object that does not exist)"));
  connection.clear();
  EXPECT_TRUE(mentions(remote({"true"}), "needs a connection block"));
}

}  // namespace
}  // namespace loam::provisioner
