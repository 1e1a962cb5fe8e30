#include "upgrade/providers/root.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/init_record.h"
#include "base/os/files.h"
#include "base/paths.h"
#include "codegen/codegen.h"
#include "codegen/program/emitted.h"
#include "config/module_source.h"
#include "install/identity.h"
#include "install/naming.h"
#include "project/init.h"
#include "project/operations.h"
#include "project/providers.h"
#include "render/plan.h"
#include "render/review.h"
#include "upgrade/diff/places.h"
#include "upgrade/diff/releases.h"
#include "upgrade/diff/views.h"

namespace loam::upgrade {
namespace {

constexpr std::size_t other_changes_in_tree = 60;

void ignore_line(const std::string& /*line*/) {}

/// Installs what the configuration and the state need, at the locked releases where there are any.
lockfile::Locks install_required(project::Project& project, const config::Config& tree,
                                 state::State state, const lockfile::Locks& locks,
                                 Diagnostics& diagnostics) {
  const std::optional<install::CliConfig> sources = provider_sources(project, diagnostics);
  if (!sources) return {};
  install::adopt_providers(state, tree, diagnostics);
  config::Requirements requirements = config::provider_requirements(tree);
  install::add_state_requirements(state, requirements);
  return install::install_providers(
      {.layout = project.layout(),
       .cli_config = *sources,
       .hosts = *project.hosts(diagnostics),
       .requirements = requirements,
       .locks = locks,
       .last_used = state.provider_versions,
       .unmanaged = project::unmanaged_providers(project.options().environment, diagnostics),
       .report = ignore_line},
      diagnostics);
}

std::size_t count_hashes(const lockfile::Entry& entry, std::string_view scheme) {
  return static_cast<std::size_t>(std::ranges::count_if(
      entry.hashes, [&](const std::string& hash) { return hash.starts_with(scheme); }));
}

void warn_of_lost_platforms(const address::Provider& provider, const lockfile::Entry& before,
                            const lockfile::Entry& after, Diagnostics& diagnostics) {
  if (count_hashes(after, "h1:") >= count_hashes(before, "h1:")) return;
  diagnostics.warning("upgrade-fewer-platforms"_code, "The lock file covers fewer platforms")
      .because(fmt::format("It had checksums of {} for {} platforms, and does not say for which.",
                           provider.short_text(), count_hashes(before, "h1:")))
      .fix("Run loam providers lock with a -platform for each.");
}

bool is_called_by_relative_paths(const config::Config& place) {
  return place.parent == nullptr ||
         (config::module_source_kind(place.source) == config::SourceKind::local &&
          is_called_by_relative_paths(*place.parent));
}

bool calls_abspath(const config::Config& tree) {
  hcl::Uses uses;
  for (const config::Config* place : install::distinct_modules(tree)) {
    for (const hcl::File& file : place->module->files) file.body->collect_uses(uses);
  }
  return std::ranges::any_of(uses.functions, [](const hcl::FunctionUse& use) {
    return use.name == "abspath" || use.name == "core::abspath";
  });
}

}  // namespace

Root::Root(std::string folder, const UpgradeOptions& options, WorkingCopy& copy,
           const Cancellation& cancellation)
    : directory(std::move(folder)),
      name(relative_path(options.project.directory, directory)),
      options_(options),
      copy_(copy),
      cancellation_(cancellation),
      original_(options.project) {
  original_.directory = directory;
  copied_ = original_;
  copied_.directory = copy.path(directory);
  auto& variables = copied_.environment.variables;
  variables["PYTHONDONTWRITEBYTECODE"] = "1";  // It would be written through the links.
  if (const std::string data = original_.environment.get("TF_DATA_DIR"); data.starts_with('/')) {
    variables["TF_DATA_DIR"] = copy.path(data);
  }
}

std::string Root::load(Diagnostics& diagnostics) {
  copy_.take_data_directory(project::Project(original_, cancellation_).layout().data_directory);
  copy_.take(directory);
  // A program that has been adapted to the new SDK fails with the old. Then its last output serves.
  const std::string emitted = copy_.track(resolve_path(directory, codegen::emitted_file));
  Diagnostics failure;
  if (!codegen::run_program(copied_, cancellation_, failure) &&
      file_kind(emitted) == FileKind::missing) {
    diagnostics.append(std::move(failure));
    return {};
  }
  // The first load reaches the local modules through links, and tells which to copy.
  for (bool is_first = true;; is_first = false) {
    Diagnostics found;
    loaded_ = std::make_unique<project::Project>(copied_, cancellation_);
    const config::Module* root = loaded_->root_module(found);
    if (root != nullptr && root->files.empty()) {
      project::report_no_configuration(*loaded_, "No configuration files", found);
    }
    if (is_first && options_.plan && !found.has_errors()) {
      record_backend(*loaded_, found);
      const auto session = found.has_errors() ? nullptr : loaded_->open_state({}, found);
      if (session) state_ = session->state();
    }
    const config::Config* tree =
        found.has_errors()
            ? nullptr
            : project::install_modules(*loaded_, false, &state_, {ignore_line, ignore_line}, found);
    if (tree != nullptr && is_first && take_local_modules(*tree, directory)) continue;
    // Warnings are left to the validation, since the upgrade may end their causes.
    if (found.has_errors()) diagnostics.append(std::move(found));
    if (tree == nullptr) return {};
    collect_demands(*tree);
    return fmt::format("{} module(s)", install::distinct_modules(*tree).size());
  }
}

/// Unlike `init`, this neither migrates a state nor makes a workspace.
void Root::record_backend(project::Project& project, Diagnostics& diagnostics) const {
  const std::optional<backend::Declaration> declared = project.backend_declaration();
  if (!declared) return;
  const auto record = backend::read_init_record(project.site(), diagnostics);
  if (!record || (!record->type.empty() && options_.backend_settings.empty())) return;
  const auto block = backend::read_declaration(*declared, "Unsupported backend type", diagnostics);
  if (!block) return;
  const auto settings = backend::override_settings(*block, project.site(), *declared,
                                                   options_.backend_settings, diagnostics);
  if (!settings) return;
  backend::write_init_record(project.site(), {settings->type, settings->json(), block->hash()});
}

/// Gives whether one lies outside of the root module.
bool Root::take_local_modules(const config::Config& place, const std::string& folder) {
  bool is_outside = false;
  for (const auto& [call, child] : place.children) {
    if (config::module_source_kind(child->source) != config::SourceKind::local) continue;
    const std::string taken =
        copy_.take(resolve_path(folder, config::normal_module_source(child->source, "")));
    is_outside |= take_local_modules(*child, taken) || !taken.starts_with(directory + "/");
  }
  return is_outside;
}

void Root::collect_demands(const config::Config& tree) {
  for (const config::Config* place : install::distinct_modules(tree)) {
    const bool is_own = is_called_by_relative_paths(*place);
    for (const auto& [provider, requirement] : config::module_requirements(*place->module)) {
      if (provider.is_builtin()) continue;
      std::vector<Demand>& all = demands[provider];
      for (const auto& [constraint, range] : requirement.demands) {
        std::string file = resolve_path(directory, range.file->name());
        if (file.starts_with(copy_.root())) file.erase(0, copy_.root().size());
        all.push_back({constraint, range, is_own ? os::real_path(file) : ""});
      }
    }
  }
}

std::string Root::lock(Diagnostics& diagnostics) {
  project::Project project(copied_, cancellation_);
  Diagnostics found;
  const config::Config* tree = project.config(&state_, found);
  const lockfile::Locks* before = project.locks(found);
  if (found.has_errors()) {
    diagnostics.append(std::move(found));
    return {};
  }
  lockfile::Locks locks = *before;
  for (const auto& [provider, move] : moves) {
    if (locks[provider].version != move.to) locks[provider] = {move.to};
  }
  // Entries that nothing here requires stay, as tests may need them.
  for (auto& [provider, entry] : install_required(project, *tree, state_, locks, diagnostics)) {
    locks[provider] = std::move(entry);
  }
  if (diagnostics.has_errors()) return {};
  copy_.write(resolve_path(directory, lockfile::file_name), lockfile::to_text(locks));
  std::string text;
  for (const auto& [provider, move] : moves) {
    const lockfile::Entry& entry = locks.at(provider);
    warn_of_lost_platforms(provider, move.from, entry, diagnostics);
    text += fmt::format("{} {}, with {} checksum(s)\n", provider.short_text(), move.to.text(),
                        entry.hashes.size());
  }
  return text;
}

std::string Root::compare_schemas(Diagnostics& diagnostics) {
  const lockfile::Locks locks = lockfile::load(copied_.directory, diagnostics);
  std::string text;
  for (const auto& [provider, move] : moves) {
    const auto before = schema_of_release(*loaded_, provider, move.from, diagnostics);
    const auto after =
        before ? schema_of_release(*loaded_, provider, locks.at(provider), diagnostics) : nullptr;
    if (!after) return text;
    diffs.push_back(
        {provider, move.from.version, move.to, upgrade::compare_schemas(*before, *after)});
    find_places(diffs.back(), *loaded_->config(&state_, diagnostics), copied_.directory);
    text += (text.empty() ? "" : "\n") + diff_text(diffs.back(), other_changes_in_tree);
  }
  return text;
}

std::string Root::regenerate_sdks(Diagnostics& diagnostics) {
  for (const std::string& folder : codegen::sdk_directories(copied_.directory, diagnostics)) {
    copy_.track(resolve_path(directory, folder));
  }
  if (diagnostics.has_errors()) return {};
  project::Project project(copied_, cancellation_);
  const auto sdks = codegen::regenerate_sdks(project, diagnostics);
  if (!sdks) return {};
  std::string text;
  for (const auto& [language, folder, files, changed] : *sdks) {
    text += fmt::format("{} ({}): {} of {} file(s) changed\n", folder, language, changed, files);
  }
  return text.empty() ? "There are none." : text;
}

std::string Root::run_program(Diagnostics& diagnostics) {
  const auto run = codegen::run_program(copied_, cancellation_, diagnostics);
  if (!run) return {};
  return run->ran ? fmt::format("$ {}\n{}", run->command, run->printed) : "There is none.";
}

std::string Root::validate(Diagnostics& diagnostics) {
  project::Project project(copied_, cancellation_);
  project::validate(project, diagnostics);
  return diagnostics.has_errors() ? "" : "The configuration is valid.";
}

std::string Root::plan(Diagnostics& diagnostics) {
  if (!options_.plan) return "Left out, as -plan=false asks.";
  project::Project project(copied_, cancellation_);
  event::Sink unheard;
  const backend::Selection* selection = project.backend(diagnostics);
  if (selection == nullptr || !backend::check_runs_locally(*selection, diagnostics)) return {};
  // With this access no lock is taken and no journal is replayed, so nothing is written.
  std::optional<project::Run> run = project::begin_planning(
      project, backend::Access::read, plan::Mode::normal, unheard, diagnostics);
  if (!run) return {};
  // A path in the copy would show as a change wherever the state has the original's.
  if (calls_abspath(run->context.config)) run->context.directory = directory;
  const std::optional<plan::Plan> made = project::make_plan(*run, {}, diagnostics);
  if (!made || made->errored) return {};
  plan_summary = render::summary_text(*made, {});
  return render::plan_text(*made, {.color = options_.color});
}

std::string Root::install(Diagnostics& diagnostics) {
  project::Project project(original_, cancellation_);
  if (file_kind(project.layout().providers()) == FileKind::missing) {
    return "It has not been initialized, and stays so.";
  }
  std::string cause;
  try {
    Diagnostics found;
    const config::Config* tree =
        project::install_modules(project, false, &state_, {ignore_line, ignore_line}, found);
    const lockfile::Locks* locks = project.locks(found);
    if (!found.has_errors()) std::ignore = install_required(project, *tree, state_, *locks, found);
    if (!found.has_errors()) return "It is ready for loam plan.";
    cause = std::ranges::find_if(found, &Diagnostic::is_error)->detail;
  } catch (const std::runtime_error& error) {
    cause = fmt::format("Loam {}.", error.what());
  }
  diagnostics.warning("upgrade-not-installed"_code, "The new providers are not installed")
      .because(
          fmt::format("The upgrade is complete, but installing it in {} failed. {}", name, cause))
      .fix("Run loam init.");
  return "Run loam init.";
}

}  // namespace loam::upgrade
