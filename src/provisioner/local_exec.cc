#include <fmt/core.h>

#include <array>

#include "base/line_splitter.h"
#include "base/os/streams.h"
#include "base/process.h"
#include "base/strings.h"
#include "provisioner/kinds.h"

namespace loam::provisioner {
namespace {

ProcessOptions command_options(const Request& request, const std::string& command) {
  ProcessOptions options{
      .directory = resolve_path(request.directory, text_of(request.config, "working_dir")),
      .environment = request.environment,
      .merge_errors = true,
      .own_group = true};
  const Value interpreter = request.config.get("interpreter");
  for (const Value& word : interpreter.elements()) {
    if (!word.is_null()) options.command.emplace_back(word.as_string());
  }
  if (options.command.empty()) options.command = {"/bin/sh", "-c"};
  options.command.push_back(command);

  const Value variables = request.config.get("environment");
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Value& value = variables.elements()[i];
    if (value.is_null()) continue;
    options.environment.variables[std::string(variables.key(i))] = value.as_string();
  }
  return options;
}

/// The system would end the text at a NUL, and run a command that nobody wrote.
void refuse_nul(const ProcessOptions& options) {
  std::string all = join(options.command, "") + options.directory;
  for (const auto& [name, value] : options.environment.variables) all.append(name).append(value);
  if (all.find('\0') != std::string::npos) {
    throw std::runtime_error("A command, its folder and its environment cannot hold NUL.");
  }
}

std::string announcement(const Request& request, const ProcessOptions& options) {
  if (request.config.get("quiet").is_true())
    return "local-exec: Executing: Suppressed by quiet=true";
  std::vector<std::string> words;
  words.reserve(options.command.size());
  for (const std::string& word : options.command) words.push_back(quote(word));
  return fmt::format("Executing: [{}]", join(words, " "));
}

/// Shows the output until it ends or `interruption` is signalled, and returns its last part.
std::string relay_output(const Request& request, int output, int interruption) {
  constexpr std::size_t kept_bytes = 8192;
  LineSplitter lines(request.output);
  std::string tail;
  std::array<char, 16384> buffer;
  for (;;) {
    const std::vector<bool> ready = os::wait_for_input({output, interruption});
    const std::string_view bytes = ready[0] ? os::read_some(output, buffer).value_or("") : "";
    if (bytes.empty()) break;
    lines.add(bytes);
    tail += bytes;
    if (tail.size() > kept_bytes) tail.erase(0, tail.size() - kept_bytes);
    if (ready[1]) break;
  }
  lines.flush();
  return tail;
}

}  // namespace

void run_local_exec(const Request& request) {
  const std::string command = text_of(request.config, "command");
  if (command.empty()) {
    throw std::runtime_error(
        R"(The argument "command" is null or empty, so there is nothing to run.)");
  }
  const ProcessOptions options = command_options(request, command);
  refuse_nul(options);
  if (request.cancellation.requested()) throw std::runtime_error("The run was interrupted.");
  request.output(announcement(request, options));

  // A killed command's children may keep its output open, so its end cannot be waited for.
  const os::Wakeup interruption;
  Process process(options);
  const Cancellation::Subscription subscription(request.cancellation, [&] {
    process.kill();
    interruption.signal();
  });
  const std::string tail = relay_output(request, process.output().get(), interruption.fd());
  const ExitStatus status = process.wait();
  if (status.succeeded()) return;
  throw std::runtime_error(
      fmt::format("Error running command '{}': {}. Output: {}", command, status.text(), tail));
}

}  // namespace loam::provisioner
