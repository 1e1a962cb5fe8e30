#include "install/installer.h"

#include <fmt/core.h>

#include <stdexcept>
#include <tuple>

#include "base/file.h"
#include "base/json.h"
#include "install/provider_job.h"
#include "install/store/entry.h"
#include "install/store/shelf.h"

namespace loam::install {
namespace {

std::string plugin_path_file(const Layout& layout) {
  return layout.data_directory + "/plugin_path";
}

/// Makes the package of the job's provider appear in the working directory.
class Installation {
 public:
  explicit Installation(ProviderJob& job)
      : job_(job), request_(job.request), shelf_(request_.cli_config, request_.layout) {}

  void run() {
    if (!job_.select_locked()) return;
    const bool locked = job_.entry.has_value();
    if (locked && reuse()) return;
    if (!locked && (!job_.select_offered(this_platform) || reuse())) return;
    if (const auto artifact = job_.find(this_platform)) install(*artifact);
  }

 private:
  [[nodiscard]] PackageId id() const { return job_.id(this_platform); }
  [[nodiscard]] std::string target() const {
    return unpacked_path(request_.layout.providers(), id());
  }

  /// Uses a copy that is already on this machine, if the lock vouches for it.
  bool reuse() {
    const std::set<std::string>& hashes = job_.hashes();
    const CliConfig& settings = request_.cli_config;
    if (!hashes.empty() && !shelf_.is_unwanted_link(target()) &&
        hashes.contains(hash_if_sound(target(), settings.cache_directory))) {
      note_use();
      job_.say("- Using previously-installed " + job_.label());
      return true;
    }
    const auto package = hashes.empty() && settings.plugin_cache_may_break_lock_file
                             ? shelf_.find_unverified(id())
                             : shelf_.find(id(), hashes);
    if (!package) return false;
    link(*package);
    job_.say(fmt::format("- Using {} from the {}", job_.label(),
                         shelf_.is_store() ? "package store" : "shared cache directory"));
    return true;
  }

  void install(const Artifact& artifact) {
    const Fetching fetching = job_.fetching(this_platform);
    ShelvedPackage package{artifact.directory};
    if (artifact.directory.empty()) {
      package = shelf_.obtain(id(), artifact, job_.hashes(), fetching);
    } else {
      package.hash = hash_package(artifact.directory, fetching.cache_directory);
      require_locked(job_.hashes(), {package.hash}, artifact);
    }
    link(package);
    job_.hashes().merge(confirmed_hashes(artifact, package.hash, fetching.cache_directory));
    job_.say(fmt::format("- Installed {} ({})", job_.label(), artifact.authentication));
  }

  void link(const ShelvedPackage& package) {
    std::ignore = find_executable(package.directory, job_.provider);
    job_.hashes().insert(package.hash);
    replace_with_link(target(), package.directory);
    note_use();
  }

  void note_use() const { std::ignore = use_linked_entry(target()); }

  ProviderJob& job_;
  const InstallRequest& request_;
  Shelf shelf_;
};

void check_builtin_requirement(ProviderJob& job) {
  if (job.provider == address::Provider::builtin() && job.requirement.demands.empty()) return;
  job.problems.error("invalid-builtin-requirement"_code, "Invalid dependency on built-in provider")
      .because(fmt::format("{} cannot be used as required: the only built-in provider is "
                           "terraform, and it has no versions.",
                           job.provider.text()))
      .fix("Remove it from required_providers.");
}

void install_provider(ProviderJob& job) {
  if (job.provider.is_builtin()) {
    check_builtin_requirement(job);
  } else if (job.request.unmanaged.contains(job.provider)) {
    job.keep_lock();
  } else {
    job.optional = job.request.cli_config.dev_overrides.contains(job.provider);
    job.guard("Failed to install provider", [&] { Installation(job).run(); });
  }
}

void lock_platform(ProviderJob& job, const std::string& platform) {
  const auto artifact = job.find(platform);
  if (!artifact) return;
  const Shelf shelf(job.request.cli_config, job.request.layout);
  const Fetching fetching = job.fetching(platform);
  // A download that `init` will want too goes to the store.
  const bool keep = artifact->download && platform == this_platform && shelf.is_usable_store();
  const std::string hash = keep ? shelf.obtain(job.id(platform), *artifact, {}, fetching).hash
                                : hash_artifact(*artifact, job.request.layout.directory, fetching);
  job.hashes().merge(confirmed_hashes(*artifact, hash, fetching.cache_directory));
  job.say(fmt::format("- Obtained the checksums of {} for {} ({})", job.label(), platform,
                      artifact->authentication));
}

}  // namespace

lockfile::Locks install_providers(const InstallRequest& request, Diagnostics& diagnostics) {
  return run_provider_jobs(request, {}, install_provider, diagnostics);
}

lockfile::Locks lock_providers(const InstallRequest& request,
                               const std::vector<std::string>& platforms,
                               Diagnostics& diagnostics) {
  const auto work = [&](ProviderJob& job) {
    job.for_each_platform(platforms, "Could not retrieve providers for locking", lock_platform);
  };
  return run_provider_jobs(request, request.locks, work, diagnostics);
}

CliConfig only_from(const std::vector<std::string>& folders, CliConfig cli_config) {
  cli_config.implied = false;
  cli_config.methods.clear();
  for (const std::string& folder : folders) cli_config.methods.push_back({.location = folder});
  return cli_config;
}

std::vector<std::string> recall_plugin_directories(const Layout& layout) {
  const auto text = read_file_if_present(plugin_path_file(layout));
  if (!text) return {};
  const auto json = JsonDocument::parse(*text);
  if (!json) {
    throw std::runtime_error(fmt::format(
        "{} is damaged; give -plugin-dir again, or delete the file", plugin_path_file(layout)));
  }
  std::vector<std::string> folders;
  for (const Json& item : json->root().children()) folders.emplace_back(item.text());
  return folders;
}

void remember_plugin_directories(const Layout& layout, const std::vector<std::string>& folders) {
  if (folders == std::vector<std::string>{""}) {
    remove_tree(plugin_path_file(layout));
    return;
  }
  JsonWriter json(JsonWriter::Style::indented);
  json.begin_array();
  for (const std::string& folder : folders) json.string(folder);
  create_directories(layout.data_directory);
  replace_file(plugin_path_file(layout), json.end_array().text());
}

}  // namespace loam::install
