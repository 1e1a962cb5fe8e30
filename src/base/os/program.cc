#include "base/os/program.h"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <memory>

#include "base/os/files.h"
#include "base/strings.h"

namespace loam::os {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGINT);
  ::sigaddset(&signals, SIGTERM);
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) ::sigaddset(&signals, SIGHUP);  // Ignored under nohup.
  return signals;
}

/// Null if the system lacks it, which `uselocale` takes as "no change".
locale_t utf8_locale() {
  static auto* const locale = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return locale;
}

}  // namespace

std::optional<std::string> working_directory() {
  const std::unique_ptr<char, void (*)(void*)> path(::get_current_dir_name(), std::free);
  return path ? std::optional<std::string>(path.get()) : std::nullopt;
}

int process_id() { return ::getpid(); }

std::string own_executable() { return real_path("/proc/self/exe"); }

std::string parent_program_name() {
  const auto name = read_file_if_present(fmt::format("/proc/{}/comm", ::getppid()));
  return name ? std::string(trim(*name)) : "";
}

std::string user_name() {
  passwd entry{};
  passwd* user = nullptr;
  std::array<char, 4096> storage{};
  ::getpwuid_r(::getuid(), &entry, storage.data(), storage.size(), &user);
  return user != nullptr ? user->pw_name : "";
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

void hold_stop_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const sigset_t signals = stop_signals();
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void await_stop_signal() {
  const sigset_t signals = stop_signals();
  int signal = 0;
  while (::sigwait(&signals, &signal) != 0) {
  }
}

void outlast_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) {};  // Children would inherit SIG_IGN, but not a handler.
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGPIPE, &action, nullptr);
}

void exit_now(int status) { ::_exit(status); }

void end_after(std::chrono::seconds time) { ::alarm(static_cast<unsigned>(time.count())); }

Utf8Locale::Utf8Locale() : before_(::uselocale(utf8_locale())) {}
Utf8Locale::~Utf8Locale() { ::uselocale(static_cast<locale_t>(before_)); }

Environment process_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    environment.variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

}  // namespace loam::os
