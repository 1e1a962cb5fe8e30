#include "upgrade/go/library.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/hash.h"
#include "base/strings.h"
#include "base/thread.h"
#include "net/archive.h"

namespace loam::upgrade::go {
namespace {

/// Go's `h1:` checksum.
std::string files_checksum(const std::map<std::string, std::string>& files) {
  std::string lines;
  for (const auto& [name, bytes] : files) {
    lines += fmt::format("{}  {}\n", to_hex(digest(Digest::sha256, bytes)), name);
  }
  return "h1:" + to_base64(digest(Digest::sha256, lines));
}

}  // namespace

bool is_hidden_from_go(std::string_view name) {
  return name.starts_with('.') || name.starts_with('_') || name == "testdata" || name == "vendor" ||
         name == "node_modules";
}

std::vector<std::string> go_files(const std::string& folder) {
  std::vector<std::string> files;
  for (const DirectoryEntry& entry : list_directory(folder)) {
    const std::string path = folder + "/" + entry.name;
    if (is_hidden_from_go(entry.name)) continue;
    if (entry.kind == FileKind::regular && entry.name.ends_with(".go")) files.push_back(entry.name);
    if (entry.kind != FileKind::directory || entry.is_link ||
        file_kind(path + "/go.mod") != FileKind::missing) {
      continue;
    }
    for (const std::string& below : go_files(path)) files.push_back(entry.name + "/" + below);
  }
  return files;
}

bool Library::has_list(const std::string& path) {
  if (!releases_.contains(path)) releases_.emplace(path, fetch_releases(path));
  return static_cast<bool>(releases_.at(path));
}

const std::vector<std::string>& Library::releases(const std::string& path) {
  if (has_list(path)) return *releases_.at(path);
  throw ModuleError(
      fmt::format("the versions of {}: {}", path, releases_.at(path).error().message));
}

Expected<std::vector<std::string>> Library::fetch_releases(const std::string& path) {
  const Expected<std::string> list = proxy_.list(path);
  if (!list) return list.error();
  std::vector<std::string> versions;
  for (const std::string_view line : split(*list, '\n')) {
    const std::string_view version = split(trim(line), ' ')[0];
    if (is_version(version) && !is_prerelease(version)) versions.emplace_back(version);
  }
  std::ranges::sort(versions, is_older);
  if (!versions.empty()) {
    const ModFile& newest = mod_file({path, versions.back()});
    std::erase_if(versions, [&](const std::string& version) { return newest.retracts(version); });
  }
  return versions;
}

void Library::prefetch(const std::vector<ModuleId>& ids) {
  std::vector<ModuleId> wanted = ids;
  std::erase_if(wanted, [&](const ModuleId& id) { return mod_files_.contains(id); });
  std::vector<std::optional<Expected<ModFile>>> files(wanted.size());
  parallel_for(wanted.size(), [&](std::size_t i) { files[i] = fetch_mod_file(wanted[i]); });
  for (std::size_t i = 0; i < wanted.size(); ++i)
    mod_files_.emplace(wanted[i], *std::move(files[i]));
}

bool Library::has(const ModuleId& id) {
  if (!mod_files_.contains(id)) mod_files_.emplace(id, fetch_mod_file(id));
  return static_cast<bool>(mod_files_.at(id));
}

const ModFile& Library::mod_file(const ModuleId& id) {
  if (has(id)) return *mod_files_.at(id);
  throw ModuleMissing(fmt::format("{}: {}", id.text(), mod_files_.at(id).error().message));
}

std::string Library::mod_file_checksum(const ModuleId& id) {
  return files_checksum({{"go.mod", std::string(mod_file(id).text())}});
}

const Contents* Library::contents(const ModuleId& id) {
  if (!contents_.contains(id)) contents_.emplace(id, fetch_contents(id));
  const std::optional<Contents>& found = contents_.at(id);
  return found ? &*found : nullptr;
}

Expected<ModFile> Library::fetch_mod_file(const ModuleId& id) const {
  Expected<std::string> text = Failure{"the folder has no go.mod"};
  if (!id.is_folder()) {
    text = proxy_.file(id, "mod");
  } else if (auto own = read_file_if_present(id.path + "/go.mod")) {
    text = *std::move(own);
  }
  if (!text) return text.error();
  Diagnostics problems;
  auto file = ModFile::parse("go.mod", *std::move(text), ModFile::Origin::dependency, problems);
  if (file) return *std::move(file);
  const Diagnostic& first = *problems.begin();
  throw ModuleError(
      fmt::format("{}: {} is invalid ({})", id.text(), first.range.place(), first.detail));
}

std::optional<Contents> Library::fetch_contents(const ModuleId& id) const {
  Contents contents;
  if (id.is_folder()) {
    for (const std::string& name : go_files(id.path)) {
      add_file(contents, name, read_file(id.path + "/" + name));
    }
    return contents;
  }
  const Expected<std::string> archive = proxy_.file(id, "zip");
  if (!archive) return std::nullopt;
  try {
    const std::map<std::string, std::string> files = net::read_zip(*archive);
    const std::string prefix = fmt::format("{}@{}/", id.path, id.version);
    contents.checksum = files_checksum(files);
    for (const auto& [name, text] : files) {
      if (!name.starts_with(prefix)) throw net::ArchiveError("it holds files of something else");
      const bool is_built = name.ends_with(".go") && !name.ends_with("_test.go");
      if (is_built && !is_hidden_from_go(file_name(name))) {
        add_file(contents, std::string_view(name).substr(prefix.size()), text);
      }
    }
  } catch (const net::ArchiveError& error) {
    throw ModuleError(fmt::format("the archive of {}: {}", id.text(), error.what()));
  }
  return contents;
}

void Library::add_file(Contents& contents, std::string_view name, std::string_view text) const {
  if (is_ignored(text)) return;
  const std::size_t slash = name.rfind('/');
  const std::string folder(name.substr(0, slash == std::string_view::npos ? 0 : slash));
  const bool is_test = name.ends_with("_test.go");
  Package& package = contents.packages[folder];
  for (ImportSpec& import : read_imports(text)) {
    (is_test ? package.test_imports : package.imports).insert(std::move(import.path));
  }
  if (!is_test && studied_.contains(folder)) package.types.read(text);
}

}  // namespace loam::upgrade::go
