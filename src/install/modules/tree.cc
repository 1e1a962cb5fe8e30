#include "install/modules/tree.h"

#include <fmt/core.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/links.h"
#include "base/os/files.h"

namespace loam::install::modules {
namespace {

bool is_program(const std::string& path) {
  const auto status = os::file_status(path);
  return status && (status->permissions & 0100U) != 0;
}

}  // namespace

void copy_tree(const std::string& from, const std::string& to, const CopyFilter& filter) {
  create_directories(to);
  for (const DirectoryEntry& entry : list_directory(from)) {
    const std::string source = resolve_path(from, entry.name);
    const std::string copy = resolve_path(to, entry.name);
    if ((filter.skip_hidden && entry.name.starts_with('.')) || source == filter.skipped) continue;
    if (entry.is_link) {
      if (!os::make_symbolic_link(link_target(source), copy)) throw_io_error("link", copy);
    } else if (entry.kind == FileKind::directory) {
      copy_tree(source, copy, filter);
    } else if (entry.kind == FileKind::regular) {
      os::copy_file(source, copy);
    }
  }
}

std::string tree_digest(const std::string& folder) {
  std::string listing;
  for (const DirectoryEntry& entry : list_directory(folder)) {
    const std::string path = resolve_path(folder, entry.name);
    if (entry.is_link) {
      listing += "l" + link_target(path);
    } else if (entry.kind == FileKind::directory) {
      listing += "d" + tree_digest(path);
    } else if (entry.kind == FileKind::regular) {
      listing += (is_program(path) ? "x" : "f") + to_hex(digest_file(Digest::sha256, path));
    }
    listing += fmt::format("{0}{1}{0}", '\0', entry.name);
  }
  return to_hex(digest(Digest::sha256, listing));
}

}  // namespace loam::install::modules
