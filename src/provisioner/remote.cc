#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/hash.h"
#include "base/os/sockets.h"
#include "base/strings.h"
#include "provisioner/kinds.h"
#include "provisioner/ssh/upload.h"

namespace loam::provisioner {
namespace {

using std::chrono::milliseconds;

/// The machine that a provisioner works on, reached directly or through a bastion.
class RemoteMachine {
 public:
  /// Tries until the timeout, because a new machine takes a while to accept logins.
  RemoteMachine(const ssh::Settings& settings, const Request& request,
                const LineSplitter::Sink& progress)
      : cancellation_(request.cancellation), target_login_(settings.target, settings.agent_socket) {
    using Clock = std::chrono::steady_clock;
    if (settings.bastion) bastion_login_.emplace(*settings.bastion, settings.agent_socket);
    const auto deadline = Clock::now() + settings.timeout;
    const auto time_left = [&] { return std::chrono::ceil<milliseconds>(deadline - Clock::now()); };
    for (milliseconds pause(1000);; pause = std::min(pause * 2, milliseconds(10'000))) {
      for (const std::string& line : ssh::describe(settings)) progress(line);
      const auto failure =
          connect(std::clamp(time_left(), milliseconds(1000), milliseconds(15'000)));
      if (!failure) break;
      if (!cancellation_.sleep_for(std::min(pause, time_left()))) {
        throw std::runtime_error("interrupted - last error: " + failure->message);
      }
      if (time_left().count() <= 0)
        throw std::runtime_error("timeout - last error: " + failure->message);
    }
    progress("Connected!");
    target_->forward_agent(settings.agent_socket);
  }

  [[nodiscard]] ssh::Session& session() { return *target_; }

 private:
  std::optional<Failure> connect(milliseconds patience) {
    try {
      const ssh::Host& first = (bastion_login_ ? *bastion_login_ : target_login_).host();
      Descriptor socket = os::connect_to_host(first.name, first.port, patience, cancellation_);
      if (bastion_login_) {
        bastion_.emplace(std::move(socket), *bastion_login_, patience, cancellation_);
        socket = bastion_->tunnel_to(target_login_.host());
      }
      target_.emplace(std::move(socket), target_login_, patience, cancellation_);
      return std::nullopt;
    } catch (const std::runtime_error& error) {
      bastion_.reset();
      return Failure{error.what()};
    }
  }

  const Cancellation& cancellation_;
  ssh::Credentials target_login_;
  std::optional<ssh::Credentials> bastion_login_;
  std::optional<ssh::Session> bastion_;
  std::optional<ssh::Session> target_;
};

void ignore_line(std::string_view /*line*/) {}

std::vector<std::string> strings_of(const Value& config, std::string_view name) {
  std::vector<std::string> strings;
  const Value list = config.get(name);
  for (const Value& element : list.elements()) {
    if (strings.emplace_back(element.as_string()).empty()) {
      throw std::runtime_error(fmt::format("An element of {} is null or empty.", quote(name)));
    }
  }
  return strings;
}

/// Read before connecting, so that a missing file does not cost a wait for the machine.
std::vector<std::string> collect_scripts(const Request& request) {
  const Value& config = request.config;
  if (!config.get("inline").is_null()) return {join(strings_of(config, "inline"), "\n") + "\n"};
  std::vector<std::string> scripts = strings_of(config, "scripts");
  if (!config.get("script").is_null()) scripts.push_back(text_of(config, "script"));
  for (std::string& script : scripts) script = read_file(resolve_path(request.directory, script));
  return scripts;
}

std::string choose_script_path(const std::string& pattern) {
  std::uint32_t number = 0;
  std::memcpy(&number, random_bytes(sizeof number).data(), sizeof number);
  return replace_all(pattern, "%RAND%", std::to_string(number >> 1));
}

void run_script(ssh::Session& session, const std::string& script, const std::string& path,
                const Request& request) {
  const std::string program = shell_quote(path.starts_with('/') ? path : "./" + path);
  try {
    ssh::upload_text(session, script.starts_with("#!") ? script : "#!/bin/sh\n" + script, path);
    session.run(fmt::format("chmod 0755 {0} && {0}", program), request.output);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("error executing {}: {}", quote(path), error.what()));
  }
  try {
    ssh::upload_text(session, "", path);  // It may hold secrets.
  } catch (const std::runtime_error&) {
    return;  // The script did its work; it may have ended by shutting the machine down.
  }
}

std::string local_source(const Request& request, const std::string& source) {
  const bool from_home = source == "~" || source.starts_with("~/");
  return resolve_path(request.directory,
                      from_home ? request.environment.get("HOME") + source.substr(1) : source);
}

}  // namespace

void run_remote_exec(const Request& request) {
  const ssh::Settings settings = ssh::read_settings(request.connection, request.environment);
  const std::vector<std::string> scripts = collect_scripts(request);
  RemoteMachine machine(settings, request, request.output);
  for (const std::string& script : scripts) {
    run_script(machine.session(), script, choose_script_path(settings.script_path), request);
  }
}

void run_file(const Request& request) {
  const ssh::Settings settings = ssh::read_settings(request.connection, request.environment);
  const std::string destination = text_of(request.config, "destination");
  if (destination.empty())
    throw std::runtime_error(R"(The argument "destination" is null or empty.)");
  const bool has_content = !request.config.get("content").is_null();
  const std::string source = text_of(request.config, "source");
  const std::string path = local_source(request, source);
  const FileKind kind = source.empty() ? FileKind::missing : file_kind(path);
  if (!has_content && kind != FileKind::regular && kind != FileKind::directory) {
    throw std::runtime_error(fmt::format("The source {} is not a file or folder.", quote(source)));
  }

  RemoteMachine machine(settings, request, ignore_line);
  try {
    if (has_content) {
      ssh::upload_text(machine.session(), text_of(request.config, "content"), destination);
    } else if (kind == FileKind::regular) {
      ssh::upload_file(machine.session(), path, destination);
    } else if (source.ends_with('/') || file_name(source) == ".") {
      ssh::upload_contents(machine.session(), path, destination);
    } else {
      ssh::upload_folder(machine.session(), path, destination);
    }
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("Upload failed: {}", error.what()));
  }
}

}  // namespace loam::provisioner
