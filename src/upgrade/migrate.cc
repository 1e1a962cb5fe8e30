#include "upgrade/migrate.h"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "address/provider.h"
#include "base/file.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "base/thread.h"
#include "config/files.h"
#include "upgrade/migrate/passes.h"

namespace loam::upgrade {
namespace {

/// Hidden folders, such as `.terraform`, hold copies that are not ours to change.
void find_module_folders(const std::string& folder, std::set<std::string>& folders) {
  if (!folders.insert(folder).second) return;
  for (const DirectoryEntry& entry : list_directory(folder)) {
    if (entry.kind == FileKind::directory && !entry.is_link && !entry.name.starts_with('.') &&
        entry.name != "node_modules") {
      find_module_folders(resolve_path(folder, entry.name), folders);
    }
  }
}

std::optional<OldModule> open_module(const std::string& folder, const std::string& directory,
                                     Diagnostics& diagnostics) {
  std::vector<std::string> names = project::files_in(folder);
  auto files =
      project::open_sources(folder, config::module_file_names(names), directory, diagnostics);
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(".tfvars"); });
  auto variables = project::open_sources(folder, names, directory, diagnostics);
  if (!files || !variables) return OldModule{.folder = folder, .failed = true};
  if (files->empty() && variables->empty()) return std::nullopt;
  return OldModule{folder, *std::move(files), *std::move(variables)};
}

std::vector<OldModule> open_modules(const std::vector<std::string>& targets,
                                    const std::string& directory, Diagnostics& diagnostics) {
  std::set<std::string> folders;
  for (const std::string& target : targets) {
    const std::string path = os::real_path(resolve_path(directory, target));
    if (file_kind(path) == FileKind::directory) {
      find_module_folders(path, folders);
      continue;
    }
    diagnostics.error("migrate-no-folder"_code, "Nothing to migrate")
        .because(fmt::format("{} is not a folder.", quote(target)))
        .fix("Name the folders of repositories or modules. Options go before the first.");
    return {};
  }
  std::vector<OldModule> modules;
  for (const std::string& folder : folders) {
    if (auto module = open_module(folder, directory, diagnostics)) {
      modules.push_back(*std::move(module));
    }
  }
  if (modules.empty()) {
    diagnostics.error("migrate-no-folder"_code, "Nothing to migrate")
        .because(fmt::format("There is no configuration in or below {}.", join(targets, ", ")))
        .fix("Name the folders that hold the .tf files.");
  }
  return modules;
}

void for_each_file(OldModule& module, const std::function<void(SourceEdit&)>& visit) {
  std::ranges::for_each(module.files, visit);
  std::ranges::for_each(module.variable_files, visit);
}

void mark_link_targets(std::vector<OldModule>& modules) {
  std::set<std::string> targets;
  for (OldModule& module : modules) {
    for_each_file(module, [&](SourceEdit& file) {
      if (file.shared) targets.insert(os::real_path(file.path));
    });
  }
  for (OldModule& module : modules) {
    for_each_file(module, [&](SourceEdit& file) { file.shared |= targets.contains(file.path); });
  }
}

void leave_module(OldModule& module, const SourceEdit& file, std::string_view cause,
                  Diagnostics& diagnostics) {
  module.failed = true;
  diagnostics.error("module-not-migrated"_code, "Module not migrated")
      .because(fmt::format("{} {}, so no file in its folder was changed.", file.name, cause))
      .fix("Mend that by hand, and run the migration again.");
}

void check_syntax(OldModule& module, Diagnostics& diagnostics) {
  for_each_file(module, [&](SourceEdit& file) {
    if (file.parses(diagnostics)) return;
    leave_module(module, file, "has syntax that cannot be converted", diagnostics);
  });
}

void mend_language(OldModule& module, Diagnostics& diagnostics) {
  for_each_file(module, [](SourceEdit& file) {
    if (!file.is_json()) mend_syntax(file);
  });
  check_syntax(module, diagnostics);
  if (module.failed) return;
  module.edit([&](const SourceEdit& file, Document& document) {
    if (has_only_old_expressions(document)) module.from_0_11.insert(file.path);
  });
  mend_keywords(module);
  collect_declarations(module);
  mend_references(module);
  mend_collections(module);
}

/// A file that several modules link to can change only if all of them need the same of it. One
/// that is left alone needs it as it was, which may hold back others in turn.
void check_shared_files(std::vector<OldModule>& modules, Diagnostics& diagnostics) {
  for (std::size_t errors = std::string::npos; errors != diagnostics.error_count();) {
    errors = diagnostics.error_count();
    std::map<std::string, std::set<std::string_view>> texts;
    for (OldModule& module : modules) {
      for_each_file(module, [&](SourceEdit& file) {
        if (!file.shared) return;
        texts[os::real_path(file.path)].insert(module.failed ? file.before : file.after);
      });
    }
    for (OldModule& module : modules) {
      for_each_file(module, [&](SourceEdit& file) {
        if (module.failed || !file.shared || texts[os::real_path(file.path)].size() == 1) return;
        leave_module(module, file, "is shared by a link with a module that needs it otherwise",
                     diagnostics);
      });
    }
  }
}

std::string diff_to_show(const SourceEdit& file, const Environment& environment) {
  if (!file.name.ends_with(".tfvars")) {
    return project::unified_diff(file.name, file.mark + file.before, file.mark + file.after,
                                 environment);
  }
  return fmt::format("--- old/{0}\n+++ new/{0}\n(not shown, as values may be secret)\n", file.name);
}

void store_module(OldModule& module, const MigrateOptions& options, std::set<std::string>& stored,
                  Migration& migration, Diagnostics& diagnostics) {
  // The file that gains the constraints comes first, so that a failure cannot lose them.
  std::ranges::stable_partition(module.files, [](const SourceEdit& file) {
    return file.after.find("required_providers") != std::string::npos;
  });
  try {
    for_each_file(module, [&](SourceEdit& file) {
      if (!file.changed() || !stored.insert(os::real_path(file.path)).second) return;
      std::string diff = diff_to_show(file, options.environment);
      if (options.write) file.write();
      migration.changes.push_back({file.name, std::move(diff)});
    });
  } catch (const std::system_error& error) {
    diagnostics.error("migration-not-written"_code, "Failed to write a migrated file")
        .because(fmt::format("Loam {}.", error.what()))
        .fix("Check the permissions and the free space, and run the migration again.");
  }
}

}  // namespace

Sources read_source_flags(const std::vector<std::string>& flags, Diagnostics& diagnostics) {
  Sources sources;
  for (const std::string& flag : flags) {
    const std::size_t equals = flag.find('=');
    const std::string name = flag.substr(0, equals);
    const std::string source = equals == std::string::npos ? "" : flag.substr(equals + 1);
    const auto provider = address::Provider::parse(source);
    std::string cause;
    if (name.empty() || source.find('/') == std::string::npos) {
      cause = "it needs a name, an equals sign and a source with its namespace";
    } else if (!provider) {
      cause = provider.error().message;
    } else if (sources.try_emplace(name, source).first->second != source) {
      cause = "that name was given another source already";
    } else {
      continue;
    }
    diagnostics.error("migrate-bad-source"_code, "Invalid -source option")
        .because(fmt::format("{} cannot be used: {}.", quote(flag), cause))
        .fix("Write it like this: -source random=acme/random");
  }
  return sources;
}

Migration migrate(const std::vector<std::string>& targets, const MigrateOptions& options,
                  Diagnostics& diagnostics) {
  std::vector<OldModule> modules = open_modules(targets, options.directory, diagnostics);
  Migration migration{.modules = modules.size()};
  mark_link_targets(modules);

  const auto for_each_module = [&](const std::function<void(OldModule&, Diagnostics&)>& work) {
    std::vector<Diagnostics> problems(modules.size());
    parallel_for(modules.size(), [&](std::size_t i) {
      if (!modules[i].failed) work(modules[i], problems[i]);
    });
    for (Diagnostics& found : problems) diagnostics.append(std::move(found));
  };
  for_each_module(mend_language);
  link_callers(modules, migration.notes);
  for_each_module([&](OldModule& module, Diagnostics& problems) {
    mend_providers(module, options.sources);
    check_syntax(module, problems);
  });
  check_shared_files(modules, diagnostics);
  review(modules, migration.notes);

  std::set<std::string> stored;
  for (OldModule& module : modules) {
    if (!module.failed) store_module(module, options, stored, migration, diagnostics);
  }
  std::ranges::sort(migration.notes);
  const auto repeats = std::ranges::unique(migration.notes);
  migration.notes.erase(repeats.begin(), repeats.end());
  return migration;
}

}  // namespace loam::upgrade
