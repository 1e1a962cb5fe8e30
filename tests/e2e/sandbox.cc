#include "e2e/sandbox.h"

#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <functional>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <utility>

#include "base/strings.h"
#include "real_server/real_server.h"

namespace loam::e2e {
namespace {

constexpr std::chrono::seconds patience{60};
constexpr std::chrono::seconds compiling_patience{600};  // Go may have to build its library.

bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

/// An orphan that nobody has reaped yet counts as gone.
bool is_running_provider(std::string_view id) {
  try {
    const std::string status = read_file(fmt::format("/proc/{}/stat", id));
    return status.find("(terraform-prov") != std::string::npos &&
           status.find(") Z ") == std::string::npos;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace

Sandbox::Sandbox() {
  for (const char* folder : {"work", "home", "tmp"}) create_directories(root_.path(folder));
  root_.write("cli.tfrc",
              "provider_installation {\n  filesystem_mirror { path = \"" E2E_MIRROR "\" }\n}\n");
  environment_.variables = {
      {"PATH", E2E_PROGRAMS ":" E2E_CASES "/../commands:/usr/local/bin:/usr/bin:/bin"},
      {"HOME", root_.path("home")},
      {"TMPDIR", root_.path("tmp")},
      {"NO_COLOR", "1"},
      {"TF_CLI_CONFIG_FILE", root_.path("cli.tfrc")},
      {"FIXTURES", E2E_CASES "/../fixtures"},
      {"EXAMPLES", E2E_CASES "/../../../examples"},
      {"HTTPS_PROXY", "http://127.0.0.1:9"},  // Dead, so that only loopback can be reached.
      {"MIRROR", E2E_MIRROR},
      {"GOCACHE", E2E_PROGRAMS "/go-cache"},  // Shared, as it holds the compiled standard library.
      {"GOPROXY", "off"},
      {"GOSUMDB", "off"},
      {"GOTOOLCHAIN", "local"},
      {"TEST_PROVIDER_LOG", root_.path("provider.log")},
      {"OUTPUT", root_.path("background.out")},
  };
}

void Sandbox::write(const std::string& name, const std::string& content) const {
  root_.write("work/" + name, content);
}

void Sandbox::set_variable(const std::string& name, const std::string& value) {
  environment_.variables[name] = value;
}

bool Sandbox::add_tool(const std::string& name) {
  std::string path = E2E_CASES "/../../../node_modules/.bin/" + name;
  if (file_kind(path) == FileKind::missing) path = test::find_program(name);
  if (path.empty()) return false;
  uses_tools_ = true;
  environment_.variables["PATH"] += ":" + path.substr(0, path.rfind('/'));
  return true;
}

std::unique_ptr<Process> Sandbox::start(const std::string& command, const std::string& label,
                                        bool open_input) const {
  root_.write(label + ".out", "");
  root_.write(label + ".err", "");
  const std::string script =
      fmt::format("exec >>'{0}.out' 2>>'{0}.err'\n{1}", root_.path(label), command);
  return std::make_unique<Process>(
      ProcessOptions{.command = {"bash", "--norc", "-o", "pipefail", "-c", script},
                     .directory = root_.path("work"),
                     .environment = environment_,
                     .pipe_input = open_input,
                     .own_group = true});
}

Outcome Sandbox::finish(Process& process, const std::string& label) const {
  constexpr int signal_base = 128;
  const std::optional<ExitStatus> status =
      process.wait_for(uses_tools_ ? compiling_patience : patience);
  Outcome outcome{.out = root_.read(label + ".out"), .err = root_.read(label + ".err")};
  if (!status)
    throw std::runtime_error("it did not end, after printing:\n" + outcome.out + outcome.err);
  outcome.status = status->signal != 0 ? signal_base + status->signal : status->code;
  return outcome;
}

Outcome Sandbox::run(const std::string& command) const {
  return finish(*start(command, "command", false), "command");
}

void Sandbox::repeat_until_success(const std::string& command) const {
  if (eventually([&] { return run(command).status == 0; })) return;
  throw std::runtime_error("it never succeeded; the background command printed:\n" +
                           root_.read("background.out") + root_.read("background.err"));
}

void Sandbox::start_background(const std::string& command) {
  if (background_) throw std::logic_error("another command is in the background");
  background_ = start("exec env " + command, "background", true);
}

void Sandbox::signal_background(int signal) const {
  if (!background_) throw std::logic_error("no command is in the background");
  ::kill(background_->id(), signal);
}

Outcome Sandbox::wait_for_background() {
  if (!background_) throw std::logic_error("no command is in the background");
  return finish(*std::exchange(background_, nullptr), "background");
}

std::vector<std::string> Sandbox::surviving_providers() const {
  constexpr std::string_view prefix = "start ";
  const std::string log = read_file_if_present(root_.path("provider.log")).value_or("");
  std::vector<std::string> survivors;
  for (const std::string_view line : split(log, '\n')) {
    if (!line.starts_with(prefix)) continue;
    const std::string_view id = line.substr(prefix.size());
    if (!eventually([&] { return !is_running_provider(id); })) survivors.emplace_back(id);
  }
  return survivors;
}

}  // namespace loam::e2e
