#include "server_support/worker_process.h"

#include <fmt/core.h>

#include <csignal>
#include <stdexcept>
#include <utility>

#include "base/os/program.h"
#include "base/strings.h"

namespace loam::test {

WorkerProcess::WorkerProcess(const server::StoreOptions& store,
                             const std::vector<std::string>& flags, Environment environment) {
  folder_.write(".tofurc",
                fmt::format("provider_installation {{\n  filesystem_mirror {{ path = {} }}\n}}\n",
                            quote_hcl(TEST_MIRROR)));
  folder_.write("worker.log", "");
  environment.variables.insert({{"HOME", folder_.path()},
                                {"PATH", os::process_environment().get("PATH")},
                                {"HTTP_PROXY", "http://127.0.0.1:9"},
                                {"HTTPS_PROXY", "http://127.0.0.1:9"},
                                {"NO_PROXY", "127.0.0.1"}});
  std::vector<std::string> command{"sh",         "-c",     R"(exec "$0" "$@" >worker.log 2>&1)",
                                   LOAM_PROGRAM, "worker", "-data-dir=" + store.data_directory};
  if (!store.database.empty()) command.push_back("-database=" + store.database);
  command.insert(command.end(), flags.begin(), flags.end());
  process_.emplace(ProcessOptions{std::move(command), folder_.path(), std::move(environment)});
}

std::string WorkerProcess::output() const { return folder_.read("worker.log"); }

void WorkerProcess::send_signal(int signal) const { ::kill(id(), signal); }

GitRepository::GitRepository() { git({"init", "--quiet", "--initial-branch=main"}); }

std::string GitRepository::commit(const server::TextMap& files) const {
  for (const auto& [name, text] : files) folder_.write(name, text);
  git({"add", "--all"});
  git({"commit", "--quiet", "--allow-empty", "--message=Change"});
  return git({"rev-parse", "HEAD"});
}

std::string GitRepository::git(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(),
                   {"git", "-c", "user.name=Test", "-c", "user.email=test@example.com"});
  const ProcessResult result = run_process(
      {std::move(arguments), path(), {{{"PATH", os::process_environment().get("PATH")}}}});
  if (!result.status.succeeded()) throw std::runtime_error("git failed: " + result.errors);
  return std::string(trim(result.output));
}

}  // namespace loam::test
