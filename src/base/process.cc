#include "base/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/os/streams.h"
#include "base/strings.h"

namespace loam {
namespace {

/// All that the child needs, made ready beforehand: between `vfork` and `exec` it cannot allocate.
struct SpawnRequest {
  const char* program = nullptr;
  const char* directory = nullptr;
  std::vector<char*> arguments;
  std::vector<char*> environment;
  std::array<int, 3> streams{};
  bool own_group = false;
  pid_t parent = ::getpid();

  pid_t child = 0;
  volatile int error = 0;  // Written by the child, which shares our memory.
  volatile bool bad_directory = false;
};

void reset_signals() {
  for (int number = 1; number < NSIG; ++number) {
    // An ignored hang-up is the user's `nohup`, which is meant for the whole run.
    if (std::signal(number, SIG_DFL) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
  }
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

[[noreturn]] [[gnu::noinline]] void become_child(SpawnRequest& request) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != request.parent) ::_exit(127);
  if (request.own_group) ::setpgid(0, 0);
  // If Loam was started with a closed standard stream, a pipe may have that stream's number.
  std::array<int, 3> copies{};
  for (int fd = 0; fd < 3; ++fd) copies[fd] = ::fcntl(request.streams[fd], F_DUPFD_CLOEXEC, 3);
  for (int fd = 0; fd < 3; ++fd) ::dup2(copies[fd], fd);
  if (*request.directory != '\0' && ::chdir(request.directory) != 0) {
    request.bad_directory = true;
  } else {
    reset_signals();
    ::execve(request.program, request.arguments.data(), request.environment.data());
  }
  request.error = errno;
  ::_exit(127);
}

[[gnu::noinline]] void fork_child(SpawnRequest& request) {
  // posix_spawn cannot set a parent-death signal.
  // NOLINTNEXTLINE(bugprone-unsafe-functions,clang-analyzer-security.insecureAPI.vfork)
  const pid_t child = ::vfork();
  if (child == 0) become_child(request);
  if (child < 0) request.error = errno;
  request.child = child;
}

/// Whoever started Loam may have ignored `SIGCHLD`. The system then keeps no exit statuses, and a
/// command that succeeded could not be told from one that failed.
void keep_exit_statuses() {
  struct sigaction action{};
  ::sigaction(SIGCHLD, nullptr, &action);
  if (action.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);
}

/// The thread that starts every child. A parent-death signal fires when the starting *thread*
/// ends, so this one never does.
class Spawner {
 public:
  static void spawn(SpawnRequest& request) {
    static Spawner& self = *new Spawner;
    const std::lock_guard one_at_a_time(self.turn_);
    std::unique_lock lock(self.mutex_);
    self.request_ = &request;
    self.changed_.notify_all();
    self.changed_.wait(lock, [] { return self.request_ == nullptr; });
  }

 private:
  Spawner() { std::thread(&Spawner::serve, this).detach(); }

  [[noreturn]] void serve() {
    sigset_t all;  // No handler of ours may run in a child.
    sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, nullptr);
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [this] { return request_ != nullptr; });
      fork_child(*request_);
      request_ = nullptr;
      changed_.notify_all();
    }
  }

  std::mutex turn_;
  std::mutex mutex_;
  std::condition_variable changed_;
  SpawnRequest* request_ = nullptr;
};

std::string find_program(const std::string& name, const Environment& environment) {
  if (name.find('/') != std::string::npos) return name;
  const std::string folders =
      environment.has("PATH") ? environment.get("PATH") : "/usr/local/bin:/usr/bin:/bin";
  for (const std::string_view folder : split(folders, ':')) {
    // A relative entry would run whatever the working directory happens to hold.
    if (!folder.starts_with('/')) continue;
    std::string path = fmt::format("{}/{}", folder, name);
    if (::access(path.c_str(), X_OK) == 0 && file_kind(path) == FileKind::regular) return path;
  }
  errno = ENOENT;
  throw_io_error("run", name);
}

std::vector<char*> c_string_array(const std::vector<std::string>& strings) {
  std::vector<char*> array;
  array.reserve(strings.size() + 1);
  for (const std::string& text : strings) array.push_back(const_cast<char*>(text.c_str()));
  array.push_back(nullptr);
  return array;
}

void open_pipe(Descriptor& reading, Descriptor& writing, std::string_view program) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_io_error("make a pipe for", program);
  reading = Descriptor(ends[0]);
  writing = Descriptor(ends[1]);
}

/// Reads what is waiting, and closes the pipe at its end.
void collect_output(Descriptor& pipe, std::string& into) {
  std::array<char, 65536> buffer;
  const ssize_t count = ::read(pipe.get(), buffer.data(), buffer.size());
  if (count > 0) into.append(buffer.data(), static_cast<std::size_t>(count));
  if (count == 0 || (count < 0 && errno != EINTR)) pipe = Descriptor();
}

/// Writes as much as cannot block, and closes the pipe when done or unwanted.
void feed_input(Descriptor& pipe, short events, std::string_view& rest) {
  const std::size_t size = std::min<std::size_t>(rest.size(), PIPE_BUF);
  const ssize_t count = (events & POLLERR) != 0 ? -1 : ::write(pipe.get(), rest.data(), size);
  if (count > 0) rest.remove_prefix(static_cast<std::size_t>(count));
  if (count < 0 || rest.empty()) pipe = Descriptor();
}

}  // namespace

std::string ExitStatus::text() const {
  if (signal == 0) return fmt::format("exit status {}", code);
  return "signal: " + ascii_lower(::strsignal(signal));
}

Process::Process(const ProcessOptions& options)
    : leads_group_(options.own_group && !os::has_terminal()) {
  const std::string program = find_program(options.command.at(0), options.environment);
  std::vector<std::string> variables;
  variables.reserve(options.environment.variables.size());
  for (const auto& [name, value] : options.environment.variables) {
    variables.push_back(fmt::format("{}={}", name, value));
  }

  Descriptor their_input;
  Descriptor their_output;
  Descriptor their_errors;
  if (options.pipe_input) {
    open_pipe(their_input, input_, program);
  } else {
    their_input = Descriptor(::open("/dev/null", O_RDONLY | O_CLOEXEC));
    if (!their_input) throw_io_error("open", "/dev/null");
  }
  open_pipe(output_, their_output, program);
  if (!options.merge_errors) open_pipe(errors_, their_errors, program);

  SpawnRequest request{
      .program = program.c_str(),
      .directory = options.directory.c_str(),
      .arguments = c_string_array(options.command),
      .environment = c_string_array(variables),
      .streams = {their_input.get(), their_output.get(),
                  options.merge_errors ? their_output.get() : their_errors.get()},
      .own_group = leads_group_,
  };
  keep_exit_statuses();
  Spawner::spawn(request);
  id_ = request.child;
  if (request.error == 0) return;
  if (id_ > 0) wait();
  errno = request.error;
  if (request.bad_directory) throw_io_error("enter", options.directory);
  throw_io_error("run", program);
}

Process::~Process() {
  kill();
  wait();
}

void Process::kill() {
  const std::lock_guard lock(mutex_);
  if (!status_) ::kill(leads_group_ ? -id_ : id_, SIGKILL);
}

std::optional<ExitStatus> Process::reap_if_ended() {
  const std::lock_guard lock(mutex_);
  if (status_) return status_;
  int status = 0;
  const pid_t ended = ::waitpid(id_, &status, WNOHANG);
  if (ended < 0) {
    status_ = ExitStatus{.code = -1};  // Something else in this process has reaped it.
  } else if (ended > 0) {
    status_ = WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                                  : ExitStatus{.code = WEXITSTATUS(status)};
  }
  return status_;
}

ExitStatus Process::wait() {
  for (;;) {
    if (const auto status = reap_if_ended()) return *status;
    siginfo_t ignored{};
    ::waitid(P_PID, static_cast<id_t>(id_), &ignored, WEXITED | WNOWAIT);
  }
}

std::optional<ExitStatus> Process::wait_for(std::chrono::milliseconds time) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + time;
  const Descriptor ending(static_cast<int>(::syscall(SYS_pidfd_open, id_, 0)));
  for (;;) {
    if (const auto status = reap_if_ended()) return status;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left.count() <= 0) return std::nullopt;
    // Without process descriptors (Linux before 5.3) this is a short sleep.
    pollfd watched{ending.get(), POLLIN, 0};
    ::poll(&watched, 1, ending ? static_cast<int>(left.count()) : 1);
  }
}

ProcessResult run_process(ProcessOptions options, std::string_view input) {
  options.pipe_input = !input.empty();
  Process process(options);
  ProcessResult result;
  while (process.input() || process.output() || process.errors()) {
    std::array<pollfd, 3> pipes{{{process.input().get(), POLLOUT, 0},
                                 {process.output().get(), POLLIN, 0},
                                 {process.errors().get(), POLLIN, 0}}};
    if (::poll(pipes.data(), pipes.size(), -1) < 0 && errno != EINTR) {
      throw_io_error("wait for", options.command[0]);
    }
    if (pipes[0].revents != 0) feed_input(process.input(), pipes[0].revents, input);
    if (pipes[1].revents != 0) collect_output(process.output(), result.output);
    if (pipes[2].revents != 0) collect_output(process.errors(), result.errors);
  }
  result.status = process.wait();
  return result;
}

}  // namespace loam
