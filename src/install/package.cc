#include "install/package.h"

#include <fmt/core.h>

#include <stdexcept>

#include "base/file.h"
#include "base/hash.h"
#include "base/links.h"
#include "base/os/files.h"
#include "base/strings.h"

namespace loam::install {

std::string PackageId::text() const {
  return fmt::format("{} {} {}", provider.text(), version.text(), platform);
}

std::string unpacked_path(const std::string& root, const PackageId& id) {
  return fmt::format("{}/{}/{}/{}", root, id.provider.text(), id.version.text(), id.platform);
}

std::string packed_path(const std::string& root, const PackageId& id) {
  return fmt::format("{}/{}/terraform-provider-{}_{}_{}.zip", root, id.provider.text(),
                     id.provider.type, id.version.text(), id.platform);
}

std::vector<Package> find_packages(const std::string& root, const address::Provider& provider) {
  const std::string folder = resolve_path(root, provider.text());
  std::vector<Package> packages;
  if (file_kind(folder) != FileKind::directory) return packages;
  const auto add = [&](std::string_view number, std::string_view platform, std::string path,
                       bool packed) {
    auto version = Version::parse(number);
    if (!version || !is_platform(platform)) return;
    packages.push_back({*std::move(version), std::string(platform), std::move(path), packed});
  };
  const std::string prefix = fmt::format("terraform-provider-{}_", provider.type);
  constexpr std::string_view suffix = ".zip";
  for (const DirectoryEntry& entry : list_directory(folder)) {
    const std::string path = resolve_path(folder, entry.name);
    std::string_view name = entry.name;
    if (entry.kind == FileKind::directory) {
      for (const DirectoryEntry& inner : list_directory(path)) {
        if (inner.kind != FileKind::directory) continue;
        add(name, inner.name, resolve_path(path, inner.name), false);
      }
    } else if (entry.kind == FileKind::regular && name.starts_with(prefix) &&
               name.ends_with(suffix)) {
      name = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
      const std::size_t gap = name.find('_');
      add(name.substr(0, gap), name.substr(gap + 1), path, true);
    }
  }
  return packages;
}

bool is_platform(std::string_view text) {
  const auto parts = split(text, '_');
  return parts.size() == 2 && !parts[0].empty() && !parts[1].empty() &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

std::string find_program(const std::string& directory, const address::Provider& provider) {
  const std::string name = "terraform-provider-" + provider.type;
  for (const DirectoryEntry& entry : list_directory(directory)) {
    const bool fits = entry.name == name || entry.name.starts_with(name + "_") ||
                      entry.name.starts_with(name + ".");
    if (fits && entry.kind == FileKind::regular) return resolve_path(directory, entry.name);
  }
  return {};
}

std::string find_executable(const std::string& directory, const address::Provider& provider) {
  std::string program = find_program(directory, provider);
  if (!program.empty()) return program;
  throw std::runtime_error(
      fmt::format("{} holds no program named terraform-provider-{}", directory, provider.type));
}

void replace_with_link(const std::string& link, const std::string& target) {
  // `.terraform/providers` may itself be a link to the mirror, whose package would be removed.
  if (os::real_path(link) == os::real_path(target)) return;
  create_directories(parent_path(link));
  const std::string temporary = fmt::format("{}.{}", link, to_hex(random_bytes(8)));
  if (!os::make_symbolic_link(target, temporary)) throw_io_error("link", link);
  if (link_target(link).empty()) remove_tree(link);
  if (!os::rename_file(temporary, link)) throw_io_error("link", link);
}

}  // namespace loam::install
