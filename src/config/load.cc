#include "config/load.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "config/early_scope.h"
#include "config/load_folder.h"
#include "config/module_source.h"
#include "config/providers.h"
#include "config/read_module.h"
#include "config/reading.h"

namespace loam::config {
namespace {

// Far above real use. A module that calls itself reaches one of them at once.
constexpr std::size_t deepest_call = 100;
constexpr std::size_t most_calls = 100'000;

/// Nothing after adding an error.
std::optional<Value> evaluate_early(const Expression& expression, const EarlyScope& scope,
                                    Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  Value value = hcl::evaluate(expression, scope, diagnostics);
  if (diagnostics.error_count() != errors) return std::nullopt;
  return value;
}

std::optional<Value> evaluate_call_setting(const Expression& expression, const EarlyScope& scope,
                                           Diagnostics& diagnostics) {
  auto value = evaluate_early(expression, scope, diagnostics);
  if (!value || value->deep_marks() == Marks::none) return value;
  const bool sensitive = has(value->deep_marks(), Marks::sensitive);
  diagnostics
      .error("secret-module-source"_code,
             sensitive ? "Sensitive value not allowed" : "Ephemeral value not allowed")
      .at(hcl::range_of(expression))
      .because("A module's source and version are shown in messages and stored on disk.")
      .fix("Compute this only from values that are neither sensitive nor ephemeral.");
  return std::nullopt;
}

/// Sets the child's source and version. False after adding an error.
bool evaluate_source(Config& child, const EarlyScope& scope, Diagnostics& diagnostics) {
  const ModuleCall& call = *child.call;
  const Range range = hcl::range_of(*call.source);
  auto source = evaluate_call_setting(*call.source, scope, diagnostics);
  if (source) source = require_primitive(*source, Type::string(), range, diagnostics);
  if (!source) return false;
  child.source = source->as_string();

  if (call.version != nullptr) {
    const Range version_range = hcl::range_of(*call.version);
    auto version = evaluate_call_setting(*call.version, scope, diagnostics);
    if (!version || !read_version_constraints(*version, VersionConstraints::Dialect::engine,
                                              version_range, diagnostics)) {
      return false;
    }
    if (!version->is_null()) {
      version = require_primitive(*version, Type::string(), version_range, diagnostics);
      if (!version) return false;
      child.version = version->as_string();
    }
  }

  const SourceKind kind = module_source_kind(child.source);
  const std::string shown = shown_module_source(child.source);
  if (!child.version.empty() && kind != SourceKind::registry) {
    diagnostics.error("version-without-registry"_code, "Invalid registry module source address")
        .at(unless_secret(range, child.source))
        .because(fmt::format("Only modules from a registry have versions, and {} is not one.",
                             quote(shown)))
        .fix("Remove the version argument.");
    return false;
  }
  if (kind != SourceKind::invalid) return true;
  diagnostics.error("invalid-module-source"_code, "Invalid module source address")
      .at(unless_secret(range, child.source))
      .because(fmt::format("{} is no path, registry address or URL, or its subfolder leaves its "
                           "package.",
                           quote(shown)))
      .fix(fmt::format("For a folder, write {}.", quote("./" + shown)));
  return false;
}

void check_provider_instances(const Expression& for_each, const EarlyScope& scope,
                              Diagnostics& diagnostics) {
  const auto value = evaluate_early(for_each, scope, diagnostics);
  if (!value || !value->is_known()) return;
  const Type type = value->type();
  const bool names = type.is(TypeKind::set) &&
                     (type.element() == Type::string() || value->size() == 0) &&
                     std::ranges::none_of(value->elements(), &Value::is_null);
  if (value->is_present() && value->marks() == Marks::none && (names || type.is_keyed())) return;
  diagnostics.error("provider-for-each"_code, "Invalid for_each argument")
      .at(hcl::range_of(for_each))
      .because("for_each needs a map or a set of strings that is not null, sensitive or ephemeral.")
      .fix("For a list, use toset; compact drops its nulls.");
}

void check_child_module(const Config& child, Diagnostics& diagnostics) {
  const Module& module = *child.module;
  if (module.backend) {
    diagnostics.warning("backend-in-child"_code, "Backend configuration ignored")
        .at(module.backend->range)
        .because("Only the root module chooses where the state is kept.")
        .fix("Remove this block, unless the module is also used as a root module.");
  }
  if (!module.imports.empty()) {
    diagnostics.error("import-in-child"_code, "Invalid import configuration")
        .at(module.imports.front().range)
        .because("Only the root module can have import blocks.")
        .fix(fmt::format("Move it there, with {}. before its address.", child.path.text()));
  }
}

void visit_tree(Config& config, const std::function<void(Config&)>& visit) {
  visit(config);
  for (const auto& [name, child] : config.children) visit_tree(*child, visit);
}

void collect_directories(const Config& config, ModuleDirectories& directories) {
  directories[module_key(config.path)] = config.directory;
  for (const auto& [name, child] : config.children) collect_directories(*child, directories);
}

}  // namespace

class TreeLoader {
 public:
  TreeLoader(const Files& files, std::string directory, EarlyContext context,
             Diagnostics& diagnostics)
      : files_(files),
        context_(std::move(context)),
        library_({.base_directory = context_.directory, .home_directory = context_.home_directory}),
        root_{.directory = std::move(directory)},
        root_scope_(root_, nullptr, context_, library_) {
    root_usable_ = attach_module(root_, diagnostics);
  }

  [[nodiscard]] const Module& root() const { return *root_.module; }
  [[nodiscard]] const hcl::Scope& root_scope() const { return root_scope_; }

  std::unique_ptr<Config> load(const Locator& locate, const HostChooser& choose_host,
                               const SourceChooser& choose_sources, Diagnostics& diagnostics) {
    auto tree =
        std::make_unique<Config>(Config{.module = root_.module, .directory = root_.directory});
    Diagnostics found;
    if (root_usable_) load_below(*tree, root_scope_, locate, found);

    const std::string host = choose_host(spelled_out());
    for (const auto& [directory, folder] : folders_) bind_providers(*folder.module, host);
    visit_tree(*tree, [&](Config& config) { config.default_host = host; });
    if (root_usable_ && !found.has_errors()) {
      if (choose_sources) infer(choose_sources(*tree), host);
      for (const auto& [directory, folder] : folders_) check_own_providers(*folder.module, found);
      visit_tree(*tree, [&](Config& config) { check_passed_providers(config, found); });
    }
    found.sort();  // Drops what several calls of one folder have each found.
    diagnostics.append(std::move(found));
    return tree;
  }

 private:
  struct Folder {
    std::shared_ptr<Module> module;
    bool usable = false;
  };

  void infer(const InferredSources& sources, const std::string& host) {
    if (sources.empty()) return;
    for (const auto& [directory, folder] : folders_) {
      folder.module->inferred_sources = sources;
      bind_providers(*folder.module, host);
    }
  }

  /// False if the module has errors, which are reported for its first call only.
  bool attach_module(Config& config, Diagnostics& diagnostics) {
    Folder& folder = folders_[config.directory];
    if (!folder.module) {
      const std::size_t errors = diagnostics.error_count();
      folder.module = read_module(files_, config.directory, diagnostics);
      folder.usable = diagnostics.error_count() == errors;
    }
    config.module = folder.module;
    return folder.usable;
  }

  void load_below(Config& config, const EarlyScope& scope, const Locator& locate,
                  Diagnostics& diagnostics) {
    for (const auto& [name, block] : config.module->providers) {
      if (block.for_each != nullptr) check_provider_instances(*block.for_each, scope, diagnostics);
    }
    // All sources come first, so that a locator that downloads can see a call's siblings.
    for (const auto& [name, call] : config.module->calls) {
      auto child = std::make_unique<Config>(Config{config.path.child(name), &config, &call});
      if (!has_room_for(*child, diagnostics)) break;
      if (evaluate_source(*child, scope, diagnostics)) {
        config.children.emplace(name, std::move(child));
      }
    }
    for (const auto& [name, child] : config.children) {
      auto directory = overflowed_ ? std::nullopt : locate(*child, diagnostics);
      if (!directory) continue;
      child->directory = *std::move(directory);
      if (attach_module(*child, diagnostics)) {
        check_child_module(*child, diagnostics);
        load_below(*child, EarlyScope(*child, &scope, context_, library_), locate, diagnostics);
      }
    }
    std::erase_if(config.children, [](const auto& entry) { return !entry.second->module; });
  }

  bool has_room_for(const Config& child, Diagnostics& diagnostics) {
    if (overflowed_) return false;
    overflowed_ = ++calls_ > most_calls || child.path.calls.size() > deepest_call;
    if (overflowed_) {
      diagnostics.error("module-tree-too-large"_code, "Too many module calls")
          .at(child.call->range)
          .because(fmt::format("Modules may nest {} deep, with {} calls in all.", deepest_call,
                               most_calls))
          .fix("Look for a module that calls itself, directly or through others.");
    }
    return !overflowed_;
  }

  [[nodiscard]] std::set<address::Provider> spelled_out() const {
    std::set<address::Provider> providers;
    for (const auto& [directory, folder] : folders_) {
      for (const auto& [name, required] : folder.module->required_providers) {
        if (!required.provider.host.empty()) providers.insert(required.provider);
      }
    }
    return providers;
  }

  const Files& files_;
  EarlyContext context_;
  functions::Library library_;
  Config root_;  // For `root_scope_`. The loaded tree has its own, as it may outlive the loader.
  EarlyScope root_scope_;
  bool root_usable_ = false;
  std::map<std::string, Folder> folders_;
  std::size_t calls_ = 0;
  bool overflowed_ = false;
};

Loader::Loader(const Files& files, EarlyContext context, Diagnostics& diagnostics)
    : tree_(std::make_unique<TreeLoader>(files, ".", std::move(context), diagnostics)) {}

Loader::~Loader() = default;

const Module& Loader::root() const { return tree_->root(); }

const hcl::Scope& Loader::backend_scope() const { return tree_->root_scope(); }

std::unique_ptr<Config> Loader::load_tree(const Locator& locate, const HostChooser& choose_host,
                                          Diagnostics& diagnostics,
                                          const SourceChooser& choose_sources) {
  return tree_->load(locate, choose_host, choose_sources, diagnostics);
}

std::unique_ptr<Config> load_folder(const Files& files, const std::string& directory,
                                    EarlyContext context, const Locator& locate, const Config& main,
                                    Diagnostics& diagnostics) {
  return TreeLoader(files, directory, std::move(context), diagnostics)
      .load(
          locate, [&](const auto&) { return main.default_host; },
          [&](const Config&) { return main.module->inferred_sources; }, diagnostics);
}

std::string module_key(const address::ModulePath& path) { return join(path.calls, "."); }

ModuleDirectories module_directories(const Config& root) {
  ModuleDirectories directories;
  collect_directories(root, directories);
  return directories;
}

Locator locate_in(ModuleDirectories directories) {
  return [directories = std::move(directories)](
             const Config& child, Diagnostics& diagnostics) -> std::optional<std::string> {
    const auto found = directories.find(module_key(child.path));
    if (found != directories.end()) return found->second;
    diagnostics.error("module-not-in-plan"_code, "Module missing from the saved plan")
        .at(child.call->range)
        .because(fmt::format("The plan file holds no files for {}.", child.path.text()))
        .fix("Make the plan again.");
    return std::nullopt;
  };
}

}  // namespace loam::config
