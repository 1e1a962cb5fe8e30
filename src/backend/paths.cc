#include "backend/paths.h"

#include <fmt/core.h>

#include <ctime>

#include "base/file.h"

namespace loam::backend {

std::string private_folder(const std::string& directory) { return directory + "/.loam"; }

std::string make_private_folder(const std::string& directory) {
  std::string folder = private_folder(directory);
  const std::string ignore = folder + "/.gitignore";
  if (file_kind(ignore) == FileKind::missing) {
    create_directories(folder);
    replace_file(ignore, "*\n");
    sync_directory(directory);
  }
  return folder;
}

std::string dated_path(const std::string& prefix, std::string_view suffix) {
  for (std::time_t seconds = std::time(nullptr);; ++seconds) {
    std::string path = fmt::format("{}.{}.{}", prefix, seconds, suffix);
    if (file_kind(path) == FileKind::missing) return path;
  }
}

}  // namespace loam::backend
