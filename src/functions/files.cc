#include <fmt/core.h>

#include <cerrno>
#include <utility>

#include "base/file.h"
#include "base/os/files.h"
#include "base/paths.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "functions/digests.h"
#include "functions/families.h"
#include "functions/file_access.h"
#include "functions/glob.h"
#include "functions/support.h"

namespace loam::functions {
namespace {

Value run_basename(const Call& call) {
  std::string_view path = call[0].as_string();
  if (path.empty()) return string_value(".");
  path = path.substr(0, path.find_last_not_of('/') + 1);
  return string_value(path.empty() ? "/" : path.substr(path.rfind('/') + 1));
}

Value run_dirname(const Call& call) {
  const std::string_view path = call[0].as_string();
  return Value::string(clean_path(path.substr(0, path.rfind('/') + 1)));
}

Value run_abspath(const Context& context, const Call& call) {
  return Value::string(resolve_path(context.base_directory, call[0].as_string()));
}

Value run_pathexpand(const Context& context, const Call& call) {
  return Value::string(expand_home(context, call[0].as_string()));
}

Value run_file(const Context& context, const Call& call) {
  std::string text = read_bytes(context, call[0]);
  if (!is_valid_utf8(text)) {
    throw CallError(
        fmt::format("{} is not UTF-8 text; use filebase64 or a digest such as filesha256",
                    quote(call[0].as_string())));
  }
  return Value::string(std::move(text)).marked(call[0].marks());
}

Value run_filebase64(const Context& context, const Call& call) {
  return base64_value(read_bytes(context, call[0])).marked(call[0].marks());
}

Value run_fileexists(const Context& context, const Call& call) {
  const auto status = os::file_status(locate(context, call[0]));
  const bool exists = status.has_value();
  if (!exists && errno != ENOENT) {
    throw CallError(unreadable(call[0], std::system_error(errno, std::generic_category())));
  }
  if (exists && status->type != os::FileType::regular) {
    throw CallError(fmt::format(
        "{} is {}", quote(call[0].as_string()),
        status->type == os::FileType::directory ? "a directory" : "not a regular file"));
  }
  return Value::boolean(exists).marked(call[0].marks());
}

Value run_fileset(const Context& context, const Call& call) {
  const std::string folder = clean_path(call[0].as_string());
  const std::string pattern = clean_path(fmt::format("{}/{}", folder, call[1].as_string()));
  const std::string start = resolve_path(context.base_directory, folder);
  std::vector<Value> names;
  try {
    for (const std::string& file : find_files(context.base_directory, pattern)) {
      names.push_back(Value::string(relative_path(start, file)));
    }
  } catch (const std::system_error& error) {
    throw CallError(unreadable(call[0], error));
  }
  return Value::set(Type::string(), std::move(names)).marked(call[0].marks() | call[1].marks());
}

Value run_file_digest(const Context& context, const DigestFunction& function, const Call& call) {
  if (!call[0].is_known()) return unknown_string().marked(call[0].marks());
  const std::string location = locate(context, call[0]);
  try {
    return Value::string(function.encode(digest_file(function.digest, location)))
        .marked(call[0].marks());
  } catch (const std::system_error& error) {
    throw CallError(unreadable(call[0], error));
  }
}

}  // namespace

Family file_functions(const Context& context) {
  Family family{"Files and paths"};
  const Type string = Type::string();
  const auto in_context = [&context](Value (*run)(const Context&, const Call&)) {
    return [&context, run](const Call& call) { return run(context, call); };
  };
  family.add("abspath", "The path made absolute, from the root module's directory.")
      .takes_string("path")
      .gives(string, in_context(run_abspath));
  family.add("basename", "The last part of a path.")
      .takes_string("path")
      .gives(string, run_basename);
  family.add("dirname", "A path without its last part.")
      .takes_string("path")
      .gives(string, run_dirname);
  family.add("file", "The content of a UTF-8 text file.")
      .takes_string("path", Allow::marks)
      .gives(string, in_context(run_file));
  family.add("filebase64", "The bytes of any file, in Base64.")
      .takes_string("path", Allow::marks)
      .gives(string, in_context(run_filebase64));
  family.add("fileexists", "Whether there is a file at the path. A directory is an error.")
      .takes_string("path", Allow::marks)
      .gives(Type::boolean(), in_context(run_fileexists));
  family
      .add("fileset",
           "The files under `path` that match a `pattern`, which may hold `*`, `?`, `[a-z]`, "
           "`[!a]`, `{a,b}`, and `**` for any depth.")
      .takes_string("path", Allow::marks)
      .takes_string("pattern", Allow::marks)
      .gives(Type::set(string), in_context(run_fileset));
  family.add("pathexpand", "Replaces a leading `~` by the home directory.")
      .takes_string("path")
      .gives(string, in_context(run_pathexpand));
  for (const DigestFunction& function : digest_functions) {
    family
        .add(
            fmt::format("file{}", function.name),
            fmt::format("The {} digest of any file, in {}.", function.algorithm, function.notation))
        .takes_string("path", Allow::unknown | Allow::marks)
        .gives(string, [&](const Call& call) { return run_file_digest(context, function, call); });
  }
  return family;
}

}  // namespace loam::functions
