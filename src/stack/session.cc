#include "stack/session.h"

#include <fmt/core.h>

#include <atomic>
#include <stdexcept>

#include "base/file.h"
#include "base/strings.h"
#include "install/cli_config.h"
#include "install/modules/fetcher.h"
#include "install/once_map.h"
#include "stack/paths.h"
#include "stack/program.h"

namespace loam::stack {
namespace {

/// `registry` may be empty.
install::CliConfig sound_cli_config(const Environment& environment, const std::string& directory,
                                    const std::string& registry) {
  Diagnostics problems;
  install::CliConfig settings = install::load_cli_config(environment, directory, problems);
  for (const Diagnostic& problem : problems) {
    if (problem.is_error()) throw std::runtime_error(problem.summary + ": " + problem.detail);
  }
  if (const std::string token = environment.get("TG_TF_REGISTRY_TOKEN");
      !token.empty() && !registry.empty())
    settings.hosts.tokens.try_emplace(registry).first->second.token = token;
  return settings;
}

/// Fetches sources with the credentials of one role.
struct Downloader {
  Downloader(const Environment& environment, const std::string& directory,
             const std::string& registry, bool refresh, const Cancellation& cancellation)
      : settings(sound_cli_config(environment, directory, registry)),
        hosts(settings, environment, &cancellation),
        fetcher(hosts, {directory, resolve_path(directory, cache_folder)}, settings.cache_directory,
                refresh) {}

  install::CliConfig settings;
  install::Hosts hosts;
  install::modules::Fetcher fetcher;
};

}  // namespace

struct Session::Caches {
  install::OnceMap<ParsedFile> files;
  install::OnceMap<ModuleFacts> module_files;
  install::OnceMap<functions::Library> libraries;
  install::OnceMap<Identity> identities;
  install::OnceMap<Caller> callers;
  install::OnceMap<std::string> account_aliases;
  install::OnceMap<std::string> program_outputs;
  install::OnceMap<Downloader> downloaders;
  /// A downloader remembers its failures, so each is followed by a new one.
  std::atomic<int> failed_downloads = 0;
};

Session::Session(Options options, const Cancellation& cancellation,
                 std::function<void(std::string_view)> tell)
    : options_(std::move(options)),
      cancellation_(cancellation),
      tell_(std::move(tell)),
      caches_(std::make_unique<Caches>()) {}

Session::~Session() = default;

std::string Session::shown(std::string_view path) const {
  return relative_path(options_.directory, path);
}

const ParsedFile& Session::parsed(const std::string& path, const Shape* shape) {
  return caches_->files.get((shape == nullptr ? "values:" : "") + path,
                            [&] { return parse_settings(path, shown(path), shape); });
}

const ModuleFacts& Session::module_facts(const std::string& path) {
  return caches_->module_files.get(path, [&] { return ModuleFacts::of(path, read_file(path)); });
}

const functions::Library& Session::functions_in(const std::string& directory) {
  return caches_->libraries.get(
      directory, [&] { return functions::Library({directory, options_.environment.get("HOME")}); });
}

Environment Session::environment(const Role& role) {
  Environment environment = options_.environment;
  if (role.arn.empty()) return environment;
  caches_->identities.get(role.key(), [&] { return Identity(options_, role, cancellation_); })
      .export_to(environment);
  return environment;
}

const Caller& Session::caller(const Role& role) {
  return caches_->callers.get(role.key(), [&] {
    return ask_for_caller(environment(role), options_.directory, cancellation_);
  });
}

std::string Session::account_alias(const Role& role) {
  return caches_->account_aliases.get(role.key(), [&] {
    return ask_for_account_alias(environment(role), options_.directory, cancellation_);
  });
}

std::string Session::output_of(const Program& program) {
  const auto run = [&] {
    std::string output;
    const auto tell = [&](std::string_view text) { tell_(program.secrets.masked(text)); };
    const auto keep = [&](std::string_view text) {
      output += text;
      if (!program.quiet) tell_(text);
    };
    const ExitStatus status = run_program(
        {program.command, program.directory, options_.environment}, {keep, tell}, cancellation_);
    if (status.succeeded()) return output;
    throw std::runtime_error(fmt::format(
        "{} ended with {}", program.secrets.masked(quote(program.command.front())), status.text()));
  };
  if (program.reuse == Program::Reuse::never) return run();
  std::vector<std::string> key = program.command;
  key.push_back(program.reuse == Program::Reuse::everywhere ? "" : program.directory);
  return caches_->program_outputs.get(join(key, std::string(1, '\0')), run);
}

std::string Session::fetch(const std::string& package, const std::string& version,
                           const Role& role) {
  const std::string registry = version.empty() ? "" : package.substr(0, package.find('/'));
  const std::string key =
      fmt::format("{} {} {}", caches_->failed_downloads.load(), registry, role.key());
  try {
    const Downloader& downloader = caches_->downloaders.get(key, [&] {
      return Downloader(environment(role), options_.directory, registry, options_.source_update,
                        cancellation_);
    });
    const install::modules::Fetched fetched = downloader.fetcher.fetch(package, version);
    return resolve_path(fetched.package.folder, fetched.subfolder);
  } catch (const std::exception&) {
    ++caches_->failed_downloads;
    throw;
  }
}

}  // namespace loam::stack
