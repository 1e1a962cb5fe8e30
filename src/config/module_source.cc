#include "config/module_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/strings.h"

namespace loam::config {
namespace {

/// The parts of a source before any `//FOLDER`.
std::vector<std::string_view> package_parts(std::string_view source) {
  return split(source.substr(0, source.find("//")), '/');
}

bool is_registry_source(std::string_view source) {
  const auto parts = package_parts(source);
  const auto is_word = [](std::string_view part) {
    return !part.empty() && part.find_first_of(".:?@ ") == std::string_view::npos;
  };
  const bool hosted = parts.size() == 4 && !is_word(parts[0]) && parts[0] != "github.com" &&
                      parts[0] != "bitbucket.org" && parts[0].find("::") == std::string_view::npos;
  return (parts.size() == 3 || hosted) && std::all_of(parts.end() - 3, parts.end(), is_word);
}

/// Spells out the two short forms of Git addresses.
std::string normal_remote_source(std::string_view source) {
  const std::size_t end = std::min(source.find('?'), source.size());
  const std::string_view query = source.substr(end);
  std::string address(source.substr(0, end));
  if (address.starts_with("git::git@")) address.erase(0, 5);
  if (const auto colon = address.find(':'); address.starts_with("git@") && colon != address.npos) {
    return fmt::format("git::ssh://{}{}", address.replace(colon, 1, "/"), query);
  }
  auto parts = split(address, '/');
  std::erase(parts, std::string_view());
  if (parts.size() < 3 || (parts[0] != "github.com" && parts[0] != "bitbucket.org")) {
    return std::string(source);
  }
  std::string url = fmt::format("git::https://{}/{}/{}", parts[0], parts[1], parts[2]);
  if (!url.ends_with(".git")) url += ".git";
  for (std::size_t i = 3; i < parts.size(); ++i) url.append(i == 3 ? "//" : "/").append(parts[i]);
  return url.append(query);
}

}  // namespace

SourceKind module_source_kind(std::string_view source) {
  for (const std::string_view prefix : {"./", "../", ".\\", "..\\"}) {
    if (source.starts_with(prefix)) return SourceKind::local;
  }
  if (source.starts_with('/')) return SourceKind::absolute;
  if (is_registry_source(source)) return SourceKind::registry;
  for (const std::string_view sign :
       {"::", "://", "@", "github.com/", "bitbucket.org/", ".amazonaws.com/", "googleapis.com/"}) {
    if (source.find(sign) != std::string_view::npos) return SourceKind::remote;
  }
  return SourceKind::invalid;
}

std::string normal_module_source(std::string_view source, std::string_view default_host) {
  switch (module_source_kind(source)) {
    case SourceKind::local: {
      const std::string path = clean_path(replace_all(source, "\\", "/"));
      if (path == "." || path == "..") return path + "/";
      return path.starts_with("../") ? path : "./" + path;
    }
    case SourceKind::absolute: return fmt::format("file://{}", source);
    case SourceKind::registry:
      return package_parts(source).size() == 4 ? std::string(source)
                                               : fmt::format("{}/{}", default_host, source);
    case SourceKind::remote: return normal_remote_source(source);
    case SourceKind::invalid: break;
  }
  return std::string(source);
}

}  // namespace loam::config
