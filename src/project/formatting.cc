#include "project/formatting.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "base/file.h"
#include "base/limits.h"
#include "base/links.h"
#include "base/os/files.h"
#include "base/paths.h"
#include "base/text_input.h"
#include "base/thread.h"
#include "hcl/format.h"
#include "project/source_edit.h"

namespace loam::project {
namespace {

bool is_formattable(std::string_view name) {
  constexpr std::array endings{".tf", ".tofu", ".tfvars", ".tftest.hcl", ".tofutest.hcl"};
  return std::ranges::any_of(endings, [name](const char* end) { return name.ends_with(end); });
}

void find_formattable(const std::string& folder, bool recursive, std::vector<std::string>& paths) {
  for (const DirectoryEntry& entry : list_directory(folder)) {
    if (entry.name.starts_with('.') || entry.name.ends_with('~')) continue;
    if (entry.kind != FileKind::directory) {
      if (is_formattable(entry.name)) paths.push_back(resolve_path(folder, entry.name));
    } else if (recursive && !entry.is_link) {
      find_formattable(resolve_path(folder, entry.name), recursive, paths);
    }
  }
}

/// False, with an error, if the target is nothing to format.
bool add_format_target(const std::string& target, const FormatOptions& options,
                       std::vector<std::string>& paths, Diagnostics& diagnostics) {
  const std::string path = resolve_given_path(options.directory, target);
  const FileKind kind = file_kind(path);
  if (kind == FileKind::directory) {
    find_formattable(path, options.recursive, paths);
  } else if (kind == FileKind::missing) {
    diagnostics
        .error("format-target-missing"_code,
               "No file or directory at " + relative_path(options.directory, path))
        .because("A target of fmt must exist.")
        .fix("Check the path. Options go before the first target.");
    return false;
  } else if (is_formattable(path)) {
    paths.push_back(path);
  } else {
    diagnostics
        .error("format-target-unsupported"_code,
               "Only .tf, .tfvars, and .tftest.hcl files can be processed with loam fmt")
        .because(fmt::format("The name of {} does not mark it as such a file.", target))
        .fix(fmt::format("If it is in native syntax all the same, run: loam fmt - < {}", target));
    return false;
  }
  return true;
}

void overwrite_source(const std::string& path, std::string_view text) {
  const Descriptor file = os::open_file(path, os::Opening::write);
  if (!file) throw_io_error("write", path);
  os::overwrite_file(file.get(), text, path);
}

std::string read_for_formatting(const std::string& path) {
  const Descriptor file = os::open_file(path, os::Opening::read);
  if (!file) throw_io_error("read", path);
  return read_all(file.get(), path, limits::source_bytes + 1);
}

}  // namespace

Formatted format_text(std::string name, const std::string& bytes, const FormatOptions& options,
                      Diagnostics& diagnostics) {
  Formatted file{std::move(name)};
  const SourcePtr source = decode_source(file.name, bytes, diagnostics);
  std::optional<std::string> text =
      source ? hcl::format_source(*source, diagnostics) : std::nullopt;
  if (!text) return file;
  file.text = std::move(*text);
  file.changed = file.text != bytes;
  if (file.changed && options.diff)
    file.diff = unified_diff(file.name, bytes, file.text, options.environment);
  return file;
}

std::vector<Formatted> format_files(std::vector<std::string> targets, const FormatOptions& options,
                                    Diagnostics& diagnostics) {
  if (targets.empty()) targets.emplace_back(".");
  std::vector<std::string> paths;
  for (const std::string& target : targets) {
    if (!add_format_target(target, options, paths, diagnostics)) break;
  }

  std::vector<Formatted> files(paths.size());
  std::vector<Diagnostics> problems(paths.size());
  const auto for_each_file = [&](std::string_view verb, const auto& work) {
    parallel_for(paths.size(), [&](std::size_t i) {
      try {
        work(i);
      } catch (const std::system_error& error) {
        problems[i]
            .error("format-file-failed"_code,
                   fmt::format("Failed to {} {}", verb, relative_path(options.directory, paths[i])))
            .because(error.what())
            .fix("Check the file's permissions and the free space on its disk.");
      }
    });
  };
  for_each_file("read", [&](std::size_t i) {
    files[i] = format_text(relative_path(options.directory, paths[i]),
                           read_for_formatting(paths[i]), options, problems[i]);
  });
  // Writing waits for all reading, as two paths may be links to one file.
  for_each_file("write", [&](std::size_t i) {
    if (options.write && files[i].changed) overwrite_source(paths[i], files[i].text);
  });
  for (Diagnostics& found : problems) diagnostics.append(std::move(found));
  return files;
}

}  // namespace loam::project
