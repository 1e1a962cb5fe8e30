#include "functions/file_access.h"

#include <fmt/core.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "functions/support.h"

namespace loam::functions {

std::string expand_home(const Context& context, std::string_view path) {
  if (!consume(path, "~")) return std::string(path);
  if (!path.empty() && !path.starts_with('/')) {
    throw CallError("only ~ and ~/ can be expanded, not another user's home directory");
  }
  if (context.home_directory.empty()) throw CallError("~ cannot be expanded, as HOME is not set");
  return clean_path(context.home_directory + std::string(path));
}

std::string locate(const Context& context, const Value& path) {
  if (path.as_string().find('\0') != std::string_view::npos) {
    throw CallError(0, "a path cannot hold a NUL character");
  }
  return resolve_path(context.base_directory, expand_home(context, path.as_string()));
}

std::string unreadable(const Value& path, const std::system_error& error) {
  if (error.code() != std::errc::no_such_file_or_directory) {
    return fmt::format("cannot read {}: {}", quote(path.as_string()), error.code().message());
  }
  return fmt::format(
      "there is no file at {}; functions run before any resource is created, so the file must "
      "come with the configuration",
      quote(path.as_string()));
}

std::string read_bytes(const Context& context, const Value& path) {
  try {
    const std::string location = locate(context, path);
    const Descriptor file = os::open_to_read(location);
    std::string bytes = read_all(file.get(), location, limits::generated_string_bytes + 1);
    check_string_size(bytes.size());
    return bytes;
  } catch (const std::system_error& error) {
    throw CallError(0, unreadable(path, error));
  } catch (const CallError& error) {
    throw CallError(0, error.what());
  }
}

}  // namespace loam::functions
