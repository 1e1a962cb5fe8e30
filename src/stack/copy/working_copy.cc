#include "stack/copy/working_copy.h"

#include "base/file.h"
#include "stack/paths.h"

namespace loam::stack {

WorkingCopy WorkingCopy::locate(const Section& settings, const std::string& unit_directory,
                                const Options& options) {
  const Source source = Source::of_unit(settings, unit_directory, options);
  const std::string root = copy_directory(source, settings, unit_directory, options);
  return {root, resolve_path(root, "./" + source.subfolder),
          source_digest(source.package + '\0' + source.version)};
}

bool WorkingCopy::list(Session& session, const Section& settings, const std::string& unit_directory,
                       const Role& role, Diagnostics& diagnostics) {
  files.clear();
  removed.clear();
  const std::size_t errors = diagnostics.error_count();
  const Section& terraform = settings.only("terraform");
  const Source origin = Source::of_unit(settings, unit_directory, session.options());
  const std::string folder =
      origin.folder(session, role, terraform.range_of("source"), diagnostics);
  if (folder.empty()) return false;

  const CopyRules rules{.included = terraform.texts("include_in_copy"),
                        .excluded = terraform.texts("exclude_from_copy"),
                        .skipped_folder = parent_path(parent_path(root))};
  list_files(folder, root, origin.is_local ? rules : CopyRules{.with_hidden = true}, files);
  list_files(unit_directory, directory, rules, files);
  add_generated_files(settings, *this, session, diagnostics);
  return diagnostics.error_count() == errors;
}

ModuleFacts WorkingCopy::facts(Session& session) const {
  ModuleFacts all;
  for (const auto& [path, file] : files) {
    if (!is_module_file(path) || parent_path(path) != directory) continue;
    all.add(file.origin.empty() ? ModuleFacts::of(path, file.contents)
                                : session.module_facts(file.origin));
  }
  return all;
}

std::string WorkingCopy::write() const {
  for (const std::string& path : removed) remove_tree(path);
  return mirror(root, directory, files, source);
}

}  // namespace loam::stack
