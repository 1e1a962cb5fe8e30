#include "wire/plugin_process.h"

#include <fmt/core.h>

#include <system_error>

#include "base/os/files.h"
#include "base/os/sockets.h"
#include "base/os/streams.h"
#include "base/strings.h"

namespace loam::wire {
namespace {

std::string socket_folder_prefix(const Environment& environment) {
  constexpr std::size_t longest_base = 60;  // A socket's whole path must fit in 107 bytes.
  const std::string wanted = environment.get("TMPDIR");
  const bool usable =
      wanted.starts_with('/') && wanted.size() <= longest_base && os::is_writable(wanted);
  return resolve_path(usable ? wanted : "/tmp", "loam-plugin-");
}

ProcessOptions plugin_process_options(const Launch& launch, const std::string& folder,
                                      const std::string& client_certificate) {
  ProcessOptions options{.command = {launch.executable},
                         .directory = launch.directory,
                         .environment = launch.environment,
                         .own_group = true};
  // TMPDIR stays the user's: files that a provider's scripts put there may be needed later.
  auto& variables = options.environment.variables;
  variables[cookie_name] = cookie_value;
  variables["PLUGIN_PROTOCOL_VERSIONS"] = "6,5";
  variables["PLUGIN_MIN_PORT"] = "10000";
  variables["PLUGIN_MAX_PORT"] = "25000";
  variables["PLUGIN_UNIX_SOCKET_DIR"] = folder;
  for (const char* name :
       {"PLUGIN_CLIENT_CERT", "PLUGIN_UNIX_SOCKET_GROUP", "PLUGIN_MULTIPLEX_GRPC"}) {
    variables.erase(name);
  }
  if (!client_certificate.empty()) variables["PLUGIN_CLIENT_CERT"] = client_certificate;
  return options;
}

/// Non-blocking, as gRPC wants it. Empty unless a process of our own user answers.
Descriptor connect_to_own_user(const std::string& path) {
  Descriptor socket = os::connect_unix_socket(path);
  const bool ready = os::is_peer_own_user(socket.get()) && os::stop_blocking(socket.get());
  return ready ? std::move(socket) : Descriptor();
}

}  // namespace

PluginProcess::Folder::Folder(const Environment& environment)
    : path_(make_temporary_directory(socket_folder_prefix(environment))) {}

void PluginProcess::Folder::remove() const {
  try {
    remove_tree(path_);
  } catch (const std::system_error&) {
    return;  // A temporary folder that stays is not worth failing a run for.
  }
}

PluginProcess::PluginProcess(const Launch& launch, const std::string& client_certificate)
    : folder_(launch.environment),
      process_(plugin_process_options(launch, folder_.path(), client_certificate)),
      drain_(std::move(process_.output()), std::move(process_.errors()), launch.log) {}

PluginProcess::~PluginProcess() { end(); }

Expected<Endpoint> PluginProcess::handshake() {
  const auto line = drain_.first_line(std::chrono::minutes(1));
  if (!line) {
    if (auto cause = describe_end()) return Failure{std::move(*cause)};
    return Failure{with_last_words("it printed no plugin handshake")};
  }
  Expected<Endpoint> endpoint = parse_handshake(*line);
  if (endpoint) return endpoint;
  end(std::chrono::milliseconds(100));
  return Failure{with_last_words(endpoint.error().message)};
}

Descriptor PluginProcess::connect_privately(const Endpoint& endpoint) {
  const std::string& path = endpoint.address;
  const auto file = endpoint.is_unix ? os::link_status(path) : std::nullopt;
  if (!file || file->type != os::FileType::socket || !file->is_own) return {};
  // Old providers ignore our folder. Connecting takes write permission, which others seldom have.
  const bool is_private = parent_path(path) == folder_.path() || (file->permissions & 0022U) == 0;
  Descriptor socket = is_private ? connect_to_own_user(path) : Descriptor();
  os::discard_file(path);
  return socket;
}

std::optional<std::string> PluginProcess::describe_end() {
  const auto status = process_.wait_for(std::chrono::seconds(2));
  if (!status) return std::nullopt;
  drain_.finish();
  return with_last_words(fmt::format("its process ended ({})", status->text()));
}

std::string PluginProcess::with_last_words(std::string cause) const {
  const std::string words = drain_.last_words();
  if (trim(words).empty()) return cause + ".";
  cause += ". It wrote:\n";
  for (const std::string_view line : split(trim(words), '\n')) cause.append("\n  ").append(line);
  return cause;
}

void PluginProcess::end(std::chrono::milliseconds patience) {
  if (!process_.wait_for(patience)) {
    process_.kill();
    process_.wait();
  }
  drain_.finish();
  folder_.remove();
}

}  // namespace loam::wire
