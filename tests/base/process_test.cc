#include "base/process.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "base/line_splitter.h"
#include "base/thread.h"
#include "support/support.h"

namespace loam {
namespace {

ProcessOptions shell_options(const std::string& command) {
  return {.command = {"sh", "-c", command}};
}

TEST(Process, GetsOnlyTheGivenEnvironmentAndFolder) {
  const test::TemporaryDirectory folder;
  folder.write("here", "found");
  ProcessOptions options = shell_options("cat here; echo $GIVEN-$HOME >&2; exit 3");
  options.directory = folder.path();
  options.environment.variables["GIVEN"] = "given";
  const ProcessResult result = run_process(options);
  EXPECT_EQ(result.output, "found");
  EXPECT_EQ(result.errors, "given-\n");
  EXPECT_EQ(result.status.text(), "exit status 3");
}

TEST(Process, TakesMoreInputThanAPipeHolds) {
  const std::string input(1 << 20, 'x');
  EXPECT_TRUE(run_process({.command = {"cat"}}, input).output == input);
}

TEST(Process, DoesNotInheritIgnoredSignals) {
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  EXPECT_EQ(run_process(shell_options("kill -PIPE $$")).status.signal, SIGPIPE);
  std::signal(SIGPIPE, before);
}

TEST(Process, ReportsItsStatusEvenIfOurParentIgnoredChildSignals) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(run_process(shell_options("exit 3")).status.code, 3);
  std::signal(SIGCHLD, before);
}

TEST(Process, ThrowsIfItCannotStart) {
  EXPECT_THROW(Process({.command = {"no-such-program"}}), std::system_error);
  EXPECT_THROW(Process({.command = {"/dev/null"}}), std::system_error);
  EXPECT_THROW(Process({.command = {"true"}, .directory = "/no/such/folder"}), std::system_error);
}

TEST(Process, OutlivesTheThreadThatStartedItButNotItsOwner) {
  std::optional<Process> process;
  {
    const Thread starter([&] { process.emplace(ProcessOptions{.command = {"sleep", "1000"}}); });
  }
  EXPECT_FALSE(process->wait_for(std::chrono::milliseconds(50)));
  const int id = process->id();
  process.reset();
  EXPECT_NE(::kill(id, 0), 0);
}

TEST(LineSplitter, JoinsPiecesAndDropsLineEnds) {
  std::vector<std::string> lines;
  LineSplitter splitter([&](std::string_view line) { lines.emplace_back(line); });
  for (const char* piece : {"a", "b\r", "\n\nc\nd"}) splitter.add(piece);
  splitter.flush();
  splitter.flush();
  EXPECT_EQ(lines, (std::vector<std::string>{"ab", "", "c", "d"}));
}

}  // namespace
}  // namespace loam
