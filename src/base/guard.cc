#include "base/guard.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/hash.h"
#include "base/json.h"

// The orders are lines: the command as JSON, then any number of deadlines and interrupts. Their end
// is the order to kill.
namespace loam {
namespace {

using GuardClock = std::chrono::steady_clock;

constexpr std::string_view interrupt_order = "interrupt";
constexpr int guard_failed_status = 125;
constexpr int signal_status_base = 128;

std::string deadline_order(GuardedProcess::Deadline deadline) {
  return std::to_string(deadline.time_since_epoch().count());
}

/// Texts are in base64, as they need not be UTF-8.
std::string command_order(const GuardedCommand& command) {
  JsonWriter out;
  out.begin_object().key("directory").string(to_base64(command.directory));
  out.key("command").begin_array();
  for (const std::string& word : command.command) out.string(to_base64(word));
  out.end_array().key("environment").begin_array();
  for (const auto& [name, value] : command.environment.variables)
    out.begin_array().string(to_base64(name)).string(to_base64(value)).end_array();
  out.end_array().key("mounts").begin_array();
  for (const os::Mount& mount : command.mounts) {
    out.begin_object().key("access").integer(static_cast<std::int64_t>(mount.access));
    out.key("path").string(to_base64(mount.path));
    out.key("source").string(to_base64(mount.source)).end_object();
  }
  return out.end_array().end_object().take();
}

GuardedCommand read_command_order(std::string_view line) {
  const auto document = JsonDocument::parse(line);
  if (!document || document->root()["command"].children().empty())
    throw std::runtime_error("was given no command");
  const Json& root = document->root();
  const auto text = [](const Json& json) { return from_base64(json.text()).value_or(""); };
  GuardedCommand command{.directory = text(root["directory"])};
  for (const Json& word : root["command"].children()) command.command.push_back(text(word));
  for (const Json& pair : root["environment"].children())
    command.environment.variables[text(pair.children()[0])] = text(pair.children()[1]);
  for (const Json& mount : root["mounts"].children()) {
    const int access = std::stoi(std::string(mount["access"].text()));
    command.mounts.push_back(
        {static_cast<os::Mount::Access>(access), text(mount["path"]), text(mount["source"])});
  }
  return command;
}

/// Standard input, by lines.
class Orders {
 public:
  /// Blocks. False at the end.
  bool receive() {
    std::array<char, 4096> buffer;
    const ssize_t count = ::read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count > 0) pending_.append(buffer.data(), static_cast<std::size_t>(count));
    return count > 0 || (count < 0 && errno == EINTR);
  }

  std::optional<std::string> take() {
    const std::size_t end = pending_.find('\n');
    if (end == std::string::npos) return std::nullopt;
    std::string line = pending_.substr(0, end);
    pending_.erase(0, end + 1);
    return line;
  }

  std::string await() {
    do {
      if (std::optional<std::string> line = take()) return *line;
    } while (receive());
    throw std::runtime_error("was given no command");
  }

 private:
  std::string pending_;
};

GuardClock::time_point read_deadline_order(const std::string& line) {
  return GuardClock::time_point(GuardClock::duration(std::stoll(line)));
}

int exit_code_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? signal_status_base + WTERMSIG(wait_status)
                                  : WEXITSTATUS(wait_status);
}

/// The child is killed if this process is.
pid_t fork_dependent() {
  const pid_t child = ::fork();
  if (child < 0) throw_io_error("start", "a process");
  if (child == 0) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  return child;
}

[[noreturn]] void become_guarded_program(GuardedCommand command) {
  if (!command.mounts.empty()) os::drop_privileges();
  const Descriptor no_input(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  if (!no_input || ::dup2(no_input.get(), STDIN_FILENO) < 0) throw_io_error("open", "/dev/null");
  if (::chdir(command.directory.c_str()) != 0) throw_io_error("enter", command.directory);
  ::setsid();
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  for (const auto& [name, value] : command.environment.variables)
    ::setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> words;
  words.reserve(command.command.size() + 1);
  for (std::string& word : command.command) words.push_back(word.data());
  words.push_back(nullptr);
  ::execvp(words[0], words.data());
  throw_io_error("run", command.command[0]);
}

void kill_own_children() {
  const std::string parent = fmt::format("\nPPid:\t{}\n", ::getpid());
  for (const DirectoryEntry& entry : list_directory("/proc")) {
    if (entry.name.find_first_not_of("0123456789") != std::string::npos) continue;
    try {
      if (read_file("/proc/" + entry.name + "/status").find(parent) != std::string::npos)
        ::kill(std::stoi(entry.name), SIGKILL);
    } catch (const std::system_error&) {
      continue;  // It has just ended.
    }
  }
}

/// Orphans become children of the guard, so each round reaches the next generation.
void end_descendants() {
  while (::waitpid(-1, nullptr, WNOHANG) >= 0) {
    kill_own_children();
    ::waitpid(-1, nullptr, 0);
  }
}

/// Gives the program's exit code, or nothing if it is to be killed.
std::optional<int> watch_program(pid_t program, const Descriptor& endings, Orders& orders,
                                 GuardClock::time_point deadline) {
  for (;;) {
    while (const std::optional<std::string> line = orders.take()) {
      if (*line == interrupt_order) {
        ::kill(program, SIGINT);
      } else {
        deadline = read_deadline_order(*line);
      }
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - GuardClock::now());
    std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {endings.get(), POLLIN, 0}}};
    const int wait = static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 60'000));
    if (::poll(watched.data(), watched.size(), wait) == 0 && wait == 0) return std::nullopt;
    if (watched[0].revents != 0 && !orders.receive()) return std::nullopt;

    signalfd_siginfo ending{};
    if (::read(endings.get(), &ending, sizeof ending) <= 0) continue;
    int status = 0;
    for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == program) return exit_code_of(status);
    }
  }
}

int keep_guard(const GuardedCommand& command, Orders& orders) {
  const GuardClock::time_point deadline = read_deadline_order(orders.await());
  sigset_t child_ended;
  ::sigemptyset(&child_ended);
  ::sigaddset(&child_ended, SIGCHLD);
  ::sigprocmask(SIG_BLOCK, &child_ended, nullptr);
  const Descriptor endings(::signalfd(-1, &child_ended, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!endings) throw_io_error("watch", command.command[0]);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  os::forbid_inspection();

  const pid_t program = fork_dependent();
  if (program == 0) become_guarded_program(command);
  const std::optional<int> code = watch_program(program, endings, orders, deadline);
  if (!code) ::kill(program, SIGKILL);
  // In a namespace, the kernel does this as its first process ends.
  if (command.mounts.empty()) end_descendants();
  return code.value_or(signal_status_base + SIGKILL);
}

/// When memory runs out, the kernel should end the program, and not whoever started it.
void volunteer_for_lack_of_memory() {
  constexpr std::string_view highest = "1000";
  const Descriptor score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  if (score) std::ignore = ::write(score.get(), highest.data(), highest.size());
}

}  // namespace

int run_guard() {
  try {
    // It has to outlive Loam, and signals for Loam's group, to clean up.
    ::prctl(PR_SET_PDEATHSIG, 0);
    ::setsid();
    volunteer_for_lack_of_memory();
    Orders orders;
    const GuardedCommand command = read_command_order(orders.await());
    if (command.mounts.empty()) return keep_guard(command, orders);

    os::enter_namespaces();
    const pid_t first = fork_dependent();
    if (first == 0) {
      os::arrange_mounts(command.mounts);
      return keep_guard(command, orders);
    }
    int status = 0;
    while (::waitpid(first, &status, 0) < 0 && errno == EINTR) {
    }
    return exit_code_of(status);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "Error: Cannot start a program\n\nLoam %s.\n", failure.what());
    return guard_failed_status;
  }
}

GuardedProcess::GuardedProcess(const std::string& guard_program, const GuardedCommand& command,
                               Deadline deadline)
    : guard_({.command = {guard_program, std::string(guard_argument)},
              .directory = "/",
              .pipe_input = true,
              .merge_errors = true}),
      deadline_(deadline) {
  write_all(guard_.input().get(), command_order(command) + '\n' + deadline_order(deadline) + '\n',
            "the guard's orders");
  ::fcntl(guard_.input().get(), F_SETFL, O_NONBLOCK);
}

GuardedProcess::~GuardedProcess() {
  kill();
  std::ignore = guard_.wait_for(std::chrono::seconds(10));
}

void GuardedProcess::order(const std::string& line) {
  // A guard that takes no more orders has ended, or will at its deadline.
  const std::string whole = line + '\n';
  if (guard_.input()) std::ignore = ::write(guard_.input().get(), whole.data(), whole.size());
}

void GuardedProcess::move_deadline(Deadline deadline) {
  if (std::exchange(deadline_, deadline) != deadline) order(deadline_order(deadline));
}

void GuardedProcess::interrupt() { order(std::string(interrupt_order)); }

void GuardedProcess::kill() { guard_.input() = Descriptor(); }

bool GuardedProcess::read(std::chrono::milliseconds time, const Sink& sink) {
  pollfd output{guard_.output().get(), POLLIN, 0};
  // If the guard was killed, the pipe may be held open by what it could not end.
  if (::poll(&output, 1, static_cast<int>(time.count())) <= 0)
    return !guard_.wait_for({}) || ::poll(&output, 1, 0) > 0;
  std::array<char, 65536> buffer;
  const ssize_t count = ::read(output.fd, buffer.data(), buffer.size());
  if (count > 0) sink({buffer.data(), static_cast<std::size_t>(count)});
  return count > 0 || (count < 0 && errno == EINTR);
}

}  // namespace loam
