#include "project/result_file.h"

#include "base/file.h"
#include "base/os/files.h"

namespace loam::project {

void write_result_file(const std::string& path, std::string_view bytes) {
  const auto status = os::link_status(path);
  if (!status || status->type == os::FileType::regular) {
    replace_file(path, bytes, status ? status->permissions & 0666 : 0644);
    return;
  }
  const Descriptor file = os::open_file(path, os::Opening::create, 0644);
  if (!file) throw_io_error("open", path);
  write_all(file.get(), bytes, path);
}

}  // namespace loam::project
