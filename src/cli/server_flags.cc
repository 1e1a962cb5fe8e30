#include "cli/server_flags.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "base/file.h"
#include "base/os/program.h"

namespace loam::cli {
namespace {

constexpr std::int64_t most_workers = 256;

bool is_postgres_url(std::string_view database) {
  return database.starts_with("postgres://") || database.starts_with("postgresql://");
}

std::vector<std::string> files_of_store(const server::StoreOptions& store) {
  std::vector<std::string> files{store.data_directory};
  if (!store.key_file.empty()) files.push_back(store.key_file);
  if (!store.database.empty() && !is_postgres_url(store.database)) {
    for (const char* suffix : {"", "-wal", "-shm"}) files.push_back(store.database + suffix);
  }
  return files;
}

}  // namespace

std::nullopt_t refuse_server_flag(Invocation& invocation, std::string_view flag,
                                  std::string cause) {
  invocation.diagnostics.error("bad-server-option"_code, fmt::format("Invalid -{} option", flag))
      .because(std::move(cause));
  return std::nullopt;
}

Flags store_flags() {
  return {
      text_flag("data-dir", "DIR",
                "Keep the database, its key and the runs' folders here. The default is "
                "~/.local/state/loam/server."),
      text_flag("database", "URL",
                "Use this postgres:// database or SQLite file. Also LOAM_DATABASE."),
      text_flag("key-file", "FILE",
                "Read the database's encryption key from here, unless LOAM_SERVER_KEY has it.")};
}

std::string server_data_directory(const Invocation& invocation) {
  if (invocation.arguments.has("data-dir"))
    return invocation.path(invocation.arguments.text("data-dir"));
  const std::string state = invocation.environment.get("XDG_STATE_HOME");
  if (state.starts_with('/')) return resolve_path(state, "loam/server");
  const std::string home = invocation.environment.get("HOME");
  return home.starts_with('/') ? resolve_path(home, ".local/state/loam/server") : "";
}

std::optional<server::StoreOptions> read_store_options(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  server::StoreOptions options{
      .data_directory = server_data_directory(invocation),
      .database = arguments.text("database", invocation.environment.get("LOAM_DATABASE")),
      .key_file = arguments.has("key-file") ? invocation.path(arguments.text("key-file")) : "",
      .environment = invocation.environment};
  if (options.data_directory.empty())
    return refuse_server_flag(invocation, "data-dir", "It is needed where HOME is not set.");
  if (options.database.empty() || is_postgres_url(options.database)) return options;
  if (options.database.find("://") != std::string::npos) {
    return refuse_server_flag(invocation, "database",
                              "It must be a postgres:// URL, or the path of an SQLite file.");
  }
  options.database = invocation.path(options.database);
  return options;
}

Flags worker_flags() {
  return {
      count_flag("workers", "Do up to N runs at once. The default is 2."),
      text_flag("pool", "NAME", "Take only the runs that name this worker pool."),
      duration_flag("run-timeout", "Interrupt a run after this long. The default is 1h."),
      duration_flag("grace",
                    "Kill a run this long after interrupting it, and let an apply go on for this "
                    "long on a shutdown. The default is 1m."),
      duration_flag("lease", "Count as lost after this long without a sign. The default is 30s."),
      text_flag("pass-env", "NAME", "Give this variable of the environment to every run."),
      text_flag("isolation", "MODE",
                "Confine runs where the system allows it (auto, the default), or else refuse to "
                "start (required), or never (off)."),
      text_flag("hide", "PATH", "Hide this file or folder from confined runs."),
      text_flag("allow-write", "PATH", "Let confined runs write to this file or folder.")};
}

std::optional<server::worker::Options> read_worker_options(Invocation& invocation,
                                                           const server::StoreOptions& store) {
  using server::worker::Isolation;
  const Arguments& arguments = invocation.arguments;
  server::worker::Options options{.pool = arguments.text("pool"),
                                  .program = os::own_executable(),
                                  .work_directory = store.data_directory + "/work",
                                  .environment = invocation.environment,
                                  .passed_variables = arguments.all("pass-env"),
                                  .hidden_paths = files_of_store(store)};
  const std::int64_t workers =
      arguments.count("workers", static_cast<std::int64_t>(options.workers));
  if (workers < 0 || workers > most_workers)
    return refuse_server_flag(invocation, "workers", fmt::format("It is 0 to {}.", most_workers));
  options.workers = static_cast<std::size_t>(workers);

  for (const auto& [flag, time] :
       {std::pair("run-timeout", &options.run_timeout), std::pair("grace", &options.grace),
        std::pair("lease", &options.lease)}) {
    if (arguments.has(flag)) *time = arguments.duration(flag);
    if (*time < std::chrono::seconds(1))
      return refuse_server_flag(invocation, flag, "It must be at least 1s.");
  }

  const std::string isolation = arguments.text("isolation", "auto");
  if (isolation == "required") {
    options.isolation = Isolation::required;
  } else if (isolation == "off") {
    options.isolation = Isolation::off;
  } else if (isolation != "auto") {
    return refuse_server_flag(invocation, "isolation", "It is auto, required or off.");
  }
  for (const std::string& path : arguments.all("hide"))
    options.hidden_paths.push_back(invocation.path(path));
  for (const std::string& path : arguments.all("allow-write"))
    options.writable_paths.push_back(invocation.path(path));

  // A run starts in another folder.
  for (const char* name : {"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"}) {
    if (const std::string path = options.environment.get(name); !path.empty())
      options.environment.variables[name] = resolve_path(invocation.start_directory, path);
  }
  return options;
}

}  // namespace loam::cli
