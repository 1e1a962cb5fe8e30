#include "support/support.h"

#include "base/file.h"

namespace loam::test {

TemporaryDirectory::TemporaryDirectory() : path_(make_temporary_directory("/tmp/loam-test-")) {}

TemporaryDirectory::~TemporaryDirectory() { remove_tree(path_); }

std::string TemporaryDirectory::path(std::string_view name) const {
  return resolve_path(path_, name);
}

void TemporaryDirectory::write(std::string_view name, std::string_view bytes, unsigned mode) const {
  create_directories(parent_path(path(name)));
  replace_file(path(name), bytes, mode);
}

std::string TemporaryDirectory::read(std::string_view name) const { return read_file(path(name)); }

bool TemporaryDirectory::exists(std::string_view name) const {
  return file_kind(path(name)) != FileKind::missing;
}

Codes codes(const Diagnostics& diagnostics) {
  Codes found;
  for (const Diagnostic& diagnostic : diagnostics) found.push_back(diagnostic.code);
  return found;
}

SourcePtr source(std::string text, std::string name) {
  return std::make_shared<SourceFile>(std::move(name), std::move(text));
}

}  // namespace loam::test
