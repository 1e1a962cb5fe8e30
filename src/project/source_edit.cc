#include "project/source_edit.h"

#include <memory>
#include <stdexcept>

#include "base/file.h"
#include "base/links.h"
#include "base/os/files.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/scratch_folder.h"
#include "base/text_input.h"
#include "config/files.h"
#include "hcl/parse.h"

namespace loam::project {

bool SourceEdit::is_override() const { return config::is_override_file(file_name(path)); }

bool SourceEdit::edit(const std::function<void(hcl::Document&)>& change) {
  std::optional<hcl::Document> document = hcl::Document::read(after);
  if (!document) return false;
  change(*document);
  after = document->result();
  return true;
}

bool SourceEdit::parses(Diagnostics& diagnostics) const {
  const std::size_t errors = diagnostics.error_count();
  std::ignore = hcl::parse_file(std::make_shared<const SourceFile>(name, after), diagnostics);
  return diagnostics.error_count() == errors;
}

void SourceEdit::write() const {
  const auto status = os::file_status(path);
  replace_file(os::real_path(path), mark + after, status ? status->permissions : 0644,
               Durability::synced);
}

std::optional<std::vector<SourceEdit>> open_sources(const std::string& folder,
                                                    const std::vector<std::string>& names,
                                                    const std::string& directory,
                                                    Diagnostics& diagnostics) {
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  std::vector<SourceEdit> files;
  for (const std::string& name : names) {
    const std::string path = resolve_path(folder, name);
    const SourcePtr source = read_source(path, relative_path(directory, path), diagnostics);
    if (!source) return std::nullopt;
    const std::string text(source->text());
    files.push_back({path, source->name(), text, text,
                     std::string(read_file(path).starts_with(utf8_mark) ? utf8_mark : ""),
                     !link_target(path).empty()});
  }
  return files;
}

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> names;
  for (DirectoryEntry& entry : list_directory(folder)) {
    if (entry.kind == FileKind::regular) names.push_back(std::move(entry.name));
  }
  return names;
}

std::string unified_diff(const std::string& name, std::string_view before, std::string_view after,
                         const Environment& environment) {
  const ScratchFolder scratch(environment, "diff");
  replace_file(scratch.path() + "/old", before);
  const ProcessResult result = run_process(
      {.command = {"diff", "--label=old/" + name, "--label=new/" + name, "-u", "old", "-"},
       .directory = scratch.path(),
       .environment = environment},
      after);
  if (result.status.code != 1) throw std::runtime_error("diff failed: " + result.errors);
  return result.output;
}

}  // namespace loam::project
