#include "server/worker/run/machine.h"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/hash.h"
#include "base/os/files.h"
#include "base/os/locks.h"
#include "base/strings.h"

namespace loam::server::worker {
namespace {

using Access = os::Mount::Access;

constexpr auto inherited_variables = std::to_array<const char*>(
    {"PATH", "LANG", "LC_ALL", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR", "HTTP_PROXY", "HTTPS_PROXY",
     "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"});

/// Where programs keep credentials, in the home of the worker's user.
constexpr auto private_in_home = std::to_array<const char*>(
    {".aws", ".azure", ".config", ".docker", ".git-credentials", ".gitconfig", ".gnupg", ".kube",
     ".local/state/loam", ".netrc", ".pg_service.conf", ".pgpass", ".postgresql", ".ssh",
     ".terraform.d/credentials.tfrc.json"});
constexpr auto variables_naming_secrets =
    std::to_array<const char*>({"GIT_CONFIG_GLOBAL", "PGPASSFILE", "PGSERVICEFILE", "PGSSLKEY",
                                "SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"});

constexpr const char* local_mirror = ".terraform.d/plugins";

/// Even a cache that is in daily use is then begun anew, which sheds the versions that nobody
/// needs.
constexpr std::chrono::days cache_lifetime{90};
constexpr std::chrono::days longest_cache_disuse{14};
/// A new folder has no lease for a moment.
constexpr std::chrono::seconds time_to_take_lease{5};

std::string runs_directory(const Options& options) { return options.work_directory + "/runs"; }
std::string caches_directory(const Options& options) { return options.work_directory + "/caches"; }

/// A run has another home, so it would not find the usual files.
std::string find_cli_configuration(const Environment& environment) {
  for (const char* name : {"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"}) {
    if (!environment.get(name).empty()) return environment.get(name);
  }
  const std::string home = environment.get("HOME");
  const std::string settings = environment.get("XDG_CONFIG_HOME");
  for (const std::string& path :
       {home + "/.tofurc", home + "/.terraformrc",
        (settings.empty() ? home + "/.config" : settings) + "/opentofu/tofurc"}) {
    if (file_kind(path) == FileKind::regular) return path;
  }
  return {};
}

Environment environment_of_runs(const Options& options) {
  Environment environment;
  const auto inherit = [&](const std::string& name) {
    if (options.environment.has(name)) environment.variables[name] = options.environment.get(name);
  };
  for (const char* name : inherited_variables) inherit(name);
  for (const std::string& name : options.passed_variables) inherit(name);
  if (const std::string file = find_cli_configuration(options.environment); !file.empty())
    environment.variables["TF_CLI_CONFIG_FILE"] = os::real_path(file);
  environment.variables.insert({{"TF_IN_AUTOMATION", "1"}, {"TF_INPUT", "0"}, {"NO_COLOR", "1"}});
  return environment;
}

std::vector<os::Mount> mounts_of_runs(const Options& options, const Environment& of_runs) {
  std::vector<os::Mount> mounts;
  const auto add = [&](Access access, const std::string& path) {
    if (path.starts_with('/')) mounts.push_back({access, os::real_path(path)});
  };
  for (const char* path : {"/tmp", "/var/tmp", "/dev/shm"}) add(Access::write, path);
  for (const std::string& path : options.writable_paths) add(Access::write, path);
  add(Access::read, options.program);
  add(Access::read, of_runs.get("TF_CLI_CONFIG_FILE"));

  add(Access::none, options.work_directory);
  for (const std::string& path : options.hidden_paths) add(Access::none, path);
  if (const std::string home = options.environment.get("HOME"); !home.empty()) {
    for (const char* name : private_in_home) add(Access::none, resolve_path(home, name));
  }
  for (const char* name : variables_naming_secrets) {
    if (!of_runs.has(name)) add(Access::none, options.environment.get(name));
  }
  return mounts;
}

/// What stays is tried again as an abandoned folder.
void try_to_remove(const std::string& path) {
  try {
    remove_tree(path);
  } catch (const std::system_error&) {
    return;
  }
}

/// Makes the folder if it is missing, also because a sweep has just removed it.
Descriptor lease_cache(const std::string& path) {
  for (;;) {
    create_directories(path, 0700);
    os::touch(path);
    Descriptor lease = os::open_file(path, os::Opening::folder);
    if (!lease) throw_io_error("open", path);
    os::take_shared_lease(lease.get());
    if (os::is_still_at(lease.get(), path)) return lease;
  }
}

/// The folders in `parent` that nobody has a lease on, and that have not been touched for `age`.
void remove_unused_folders(const std::string& parent, std::chrono::seconds age) {
  if (file_kind(parent) != FileKind::directory) return;
  const auto limit = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now() - age);
  for (const DirectoryEntry& entry : list_directory(parent)) {
    const std::string path = resolve_path(parent, entry.name);
    const Descriptor folder = os::open_file(path, os::Opening::folder);
    const auto status = os::file_status(folder.get());
    if (status && status->modified.seconds < limit && os::try_only_lease(folder.get()))
      try_to_remove(path);
  }
}

}  // namespace

RunFolder::RunFolder(const Options& options, const std::vector<std::string>& names) {
  create_directories(runs_directory(options), 0700);
  path_ = make_temporary_directory(runs_directory(options) + "/");
  lease_ = os::open_file(path_, os::Opening::folder);
  os::take_shared_lease(lease_.get());
  replace_file(path("taken"), "");  // Only an empty folder can be renamed over.
  for (const std::string& name : names) {
    std::string wanted = resolve_path(runs_directory(options), name);
    if (parent_path(wanted) != runs_directory(options) || !os::rename_file(path_, wanted)) continue;
    path_ = std::move(wanted);
    break;
  }
}

RunFolder::~RunFolder() { try_to_remove(path_); }

Machine::Machine(Options options, Log& log) : options_(std::move(options)) {
  create_directories(runs_directory(options_), 0700);
  options_.work_directory = os::real_path(options_.work_directory);
  environment_ = environment_of_runs(options_);
  if (options_.isolation == Isolation::off) return;

  mounts_ = mounts_of_runs(options_, environment_);
  const std::string obstacle = find_obstacle_to_confinement();
  if (obstacle.empty()) return;
  if (options_.isolation == Isolation::required) {
    throw std::runtime_error(fmt::format(
        "runs cannot be confined. {} Allow user namespaces, or leave out -isolation=required",
        obstacle));
  }
  mounts_.clear();
  log.warning("worker.unconfined",
              {{"cause", obstacle},
               {"effect", "Runs can read the database and its key. See docs/server-security.md."}});
}

std::string Machine::find_obstacle_to_confinement() const {
  const RunFolder folder(options_);
  GuardedProcess trial(options_.program,
                       loam_command(make_room(folder.path("room"), {}), {"-help"}),
                       std::chrono::steady_clock::now() + std::chrono::minutes(1));
  std::string output;
  while (trial.read(std::chrono::seconds(1), [&](std::string_view bytes) { output += bytes; })) {
  }
  const ExitStatus status = trial.wait();
  if (status.succeeded()) return {};
  return output.empty() ? status.text() : std::string(split(trim(output), '\n').back());
}

std::string Machine::inside(const Room& room) const {
  return mounts_.empty() ? room.folder : options_.work_directory + "/run";
}

Room Machine::make_room(const std::string& folder, const std::string& key) const {
  create_directories(folder + "/tmp", 0700);
  const std::string link = resolve_path(folder + "/home", local_mirror);
  create_directories(parent_path(link), 0700);
  const std::string mirror = resolve_path(options_.environment.get("HOME"), local_mirror);
  if (mirror.starts_with('/') && file_kind(mirror) == FileKind::directory)
    std::ignore = os::make_symbolic_link(mirror, link);
  if (key.empty()) return {folder};
  const std::int64_t generation =
      std::chrono::system_clock::now().time_since_epoch() / cache_lifetime;
  const std::string cache =
      fmt::format("{}/{}-{}", caches_directory(options_),
                  to_hex(digest(Digest::sha256, key)).substr(0, 32), generation);
  return {folder, cache, lease_cache(cache)};
}

GuardedCommand Machine::loam_command(const Room& room, std::vector<std::string> words) const {
  words.insert(words.begin(), options_.program);
  GuardedCommand command{std::move(words), inside(room), environment_, mounts_};
  std::string cache = room.cache.empty() ? inside(room) + "/cache" : room.cache;
  if (!mounts_.empty()) {
    command.mounts.push_back({Access::write, inside(room), room.folder});
    if (!room.cache.empty()) {
      cache = options_.work_directory + "/cache";
      command.mounts.push_back({Access::write, cache, room.cache});
    }
  }
  auto& variables = command.environment.variables;
  variables["HOME"] = inside(room) + "/home";
  variables["TMPDIR"] = inside(room) + "/tmp";
  variables["XDG_CACHE_HOME"] = cache;
  return command;
}

Secrets Machine::passed_secrets() const {
  Secrets secrets;
  for (const std::string& name : options_.passed_variables)
    secrets.add_variable(name, options_.environment.get(name));
  return secrets;
}

void Machine::sweep() const {
  remove_unused_folders(runs_directory(options_), time_to_take_lease);
  remove_unused_folders(caches_directory(options_), longest_cache_disuse);
}

}  // namespace loam::server::worker
