#include "install/installer.h"

#include <fmt/core.h>

#include <stdexcept>

#include "base/file.h"
#include "base/json.h"
#include "base/thread.h"
#include "install/package_hash.h"
#include "install/selection.h"

namespace loam::install {
namespace {

std::string plugin_path_file(const Layout& layout) {
  return layout.data_directory + "/plugin_path";
}

/// The work on one provider. Touches only that provider's folders, so several can run at once.
class ProviderJob {
 public:
  ProviderJob(const InstallRequest& request, const address::Provider& provider,
              const config::Requirement& requirement)
      : request_(request), provider_(provider), requirement_(requirement) {
    const auto lock = request.locks.find(provider);
    if (lock != request.locks.end()) previous_ = &lock->second;
  }

  void install() {
    if (provider_.is_builtin()) {
      check_builtin();
    } else if (request_.unmanaged.contains(provider_)) {
      keep_lock();
    } else {
      guard("Failed to install provider", [&] { install_package(); });
    }
  }

  void lock(const std::vector<std::string>& platforms) {
    if (provider_.is_builtin()) return;
    for (const std::string& platform : platforms) {
      guard("Could not retrieve providers for locking", [&] { add_platform(platform); });
    }
  }

  /// Hands over what happened.
  void finish(lockfile::Locks& locks, Diagnostics& diagnostics) {
    for (const std::string& line : lines_) request_.report(line);
    if (entry_) locks[provider_] = *std::move(entry_);
    diagnostics.append(std::move(problems_));
  }

 private:
  void guard(std::string summary, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::runtime_error& failure) {
      problems_.error("provider-package"_code, std::move(summary))
          .because(fmt::format("For {}, {}.", provider_.short_text(), failure.what()))
          .fix(
              "Check the package in the mirror. If it is right, and the lock file was made on "
              "another platform, add this one with loam providers lock.");
    }
  }

  void check_builtin() {
    if (provider_ == address::Provider::builtin() && requirement_.demands.empty()) return;
    problems_.error("invalid-builtin-requirement"_code, "Invalid dependency on built-in provider")
        .because(fmt::format("{} cannot be used as required: the only built-in provider is "
                             "terraform, and it has no versions.",
                             provider_.text()))
        .fix("Remove it from required_providers.");
  }

  void keep_lock() {
    if (previous_ != nullptr) entry_ = *previous_;
  }

  void select(const Version& version) {
    entry_ = {version, requirement_.constraints.text()};
    if (previous_ != nullptr && previous_->version == version) entry_->hashes = previous_->hashes;
  }

  /// Selects the locked version, if there is one to keep. False after an error.
  bool select_locked() {
    if (previous_ == nullptr || request_.upgrade) return true;
    if (requirement_.constraints.allows(previous_->version)) {
      select(previous_->version);
      return true;
    }
    problems_.error("lock-conflicts"_code, "Failed to resolve provider packages")
        .because(fmt::format("The lock file has {} {}, but the configuration asks for {}.",
                             provider_.short_text(), previous_->version.text(),
                             describe_demands(requirement_)))
        .fix("Run loam init -upgrade to choose again.");
    return false;
  }

  /// Null if nothing fits.
  const Package* choose(const Offer& offer) {
    if (entry_) return offer.find(entry_->version);
    const Package* package = offer.newest(requirement_.constraints);
    if (package == nullptr) return nullptr;
    const auto hint = request_.last_used.find(provider_);
    const auto last = Version::parse(hint == request_.last_used.end() ? "" : hint->second);
    if (last && *last != package->version && !request_.upgrade &&
        requirement_.constraints.allows(*last) && offer.find(*last) != nullptr) {
      package = offer.find(*last);
      lines_.push_back(fmt::format("- Choosing {} v{}, which last wrote the state",
                                   provider_.short_text(), last->text()));
    }
    if (offer.remote != nullptr) {
      problems_.warning("remote-source-skipped"_code, "Only local mirrors were searched")
          .because(fmt::format("The CLI configuration also allows {} to come over the network, "
                               "which Loam cannot do. A newer release may exist there.",
                               provider_.short_text()))
          .fix("Exclude the provider from those methods.");
    }
    select(package->version);
    return package;
  }

  [[nodiscard]] std::string label() const {
    return fmt::format("{} v{}", provider_.short_text(), entry_->version.text());
  }
  [[nodiscard]] std::string place_in(const std::string& root) const {
    return unpacked_path(root, provider_, entry_->version, this_platform);
  }
  /// Empty if there is no plugin cache.
  [[nodiscard]] std::string place_in_cache() const {
    const std::string& cache = request_.cli_config.plugin_cache_directory;
    return cache.empty() ? "" : place_in(resolve_path(request_.layout.directory, cache));
  }
  [[nodiscard]] std::string hash_of(const std::string& directory) const {
    return hash_package(directory, request_.cli_config.cache_directory);
  }

  /// Uses a copy that is already on this machine, if the lock vouches for it.
  bool reuse() {
    const auto holds_locked = [&](const std::string& directory) {
      return !entry_->hashes.empty() && file_kind(directory) == FileKind::directory &&
             entry_->hashes.contains(hash_of(directory));
    };
    const std::string target = place_in(request_.layout.providers());
    if (holds_locked(target)) {
      lines_.push_back("- Using previously-installed " + label());
      return true;
    }
    const std::string cached = place_in_cache();
    const bool trusted = request_.cli_config.plugin_cache_may_break_lock_file &&
                         entry_->hashes.empty() && file_kind(cached) == FileKind::directory;
    if (!trusted && !holds_locked(cached)) return false;
    entry_->hashes.insert(hash_of(cached));
    replace_with_link(target, cached);
    lines_.push_back(fmt::format("- Using {} from the shared cache directory", label()));
    return true;
  }

  void accept(const Package& package, const std::string& hash) {
    if (!allows_hash(entry_->hashes, hash) &&
        !(package.packed && allows_hash(entry_->hashes, hash_archive(package.path)))) {
      throw std::runtime_error(
          fmt::format("{} matches none of the checksums in the lock file", package.path));
    }
    entry_->hashes.insert(hash);
  }

  void install_package() {
    if (!select_locked()) return;
    const bool locked = entry_.has_value();
    if (locked && reuse()) return;
    const Offer offer = offer_for(this_platform);
    const Package* package = choose(offer);
    if (package == nullptr && request_.cli_config.dev_overrides.contains(provider_)) {
      keep_lock();
      return;
    }
    if (package == nullptr) {
      report_unavailable(provider_, requirement_, locked ? &entry_->version : nullptr, offer,
                         problems_);
      return;
    }
    if (!locked && reuse()) return;

    const std::string target = place_in(request_.layout.providers());
    std::string home = package->path;
    if (package->packed) {
      home = place_in_cache().empty() ? target : place_in_cache();
      const Unpacking unpacking(package->path, home);
      accept(*package, unpacking.hash());
      unpacking.put_in_place();
    } else {
      accept(*package, hash_of(home));
    }
    std::ignore = find_executable(home, provider_);
    if (home != target) replace_with_link(target, home);
    lines_.push_back(fmt::format("- Installed {} (unauthenticated)", label()));
  }

  void add_platform(const std::string& platform) {
    if (!entry_ && !select_locked()) return;
    const Offer offer = offer_for(platform);
    const Package* package = choose(offer);
    if (package == nullptr) {
      Diagnostic& problem = report_unavailable(
          provider_, requirement_, entry_ ? &entry_->version : nullptr, offer, problems_);
      problem.summary = "Could not retrieve providers for locking";
      problem.detail += fmt::format(" This concerns the platform {}.", platform);
      return;
    }
    const std::string unused_place = request_.layout.directory + "/package";
    entry_->hashes.insert(package->packed ? Unpacking(package->path, unused_place).hash()
                                          : hash_of(package->path));
    lines_.push_back(fmt::format("- Obtained the checksum of {} for {}", label(), platform));
  }

  [[nodiscard]] Offer offer_for(std::string_view platform) const {
    return find_offer(request_.cli_config, request_.layout.directory, provider_, platform);
  }

  const InstallRequest& request_;
  const address::Provider& provider_;
  const config::Requirement& requirement_;
  const lockfile::Entry* previous_ = nullptr;
  std::optional<lockfile::Entry> entry_;
  std::vector<std::string> lines_;
  Diagnostics problems_;
};

lockfile::Locks run_jobs(const InstallRequest& request, lockfile::Locks locks,
                         const std::function<void(ProviderJob&)>& work, Diagnostics& diagnostics) {
  std::vector<ProviderJob> jobs;
  jobs.reserve(request.requirements.size());
  for (const auto& [provider, requirement] : request.requirements) {
    jobs.emplace_back(request, provider, requirement);
  }
  parallel_for(jobs.size(), [&](std::size_t i) { work(jobs[i]); });
  for (ProviderJob& job : jobs) job.finish(locks, diagnostics);
  return locks;
}

}  // namespace

lockfile::Locks install_providers(const InstallRequest& request, Diagnostics& diagnostics) {
  return run_jobs(request, {}, &ProviderJob::install, diagnostics);
}

lockfile::Locks lock_providers(const InstallRequest& request,
                               const std::vector<std::string>& platforms,
                               Diagnostics& diagnostics) {
  return run_jobs(
      request, request.locks, [&](ProviderJob& job) { job.lock(platforms); }, diagnostics);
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
