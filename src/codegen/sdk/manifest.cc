#include "codegen/sdk/manifest.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/hash.h"
#include "base/json.h"

namespace loam::codegen {
namespace {

constexpr std::int64_t manifest_format = 1;

void write_table(JsonWriter& out, std::string_view name,
                 const std::map<std::string, std::string>& table) {
  out.key(name).begin_object();
  for (const auto& [key, value] : table) out.key(key).string(value);
  out.end_object();
}

std::map<std::string, std::string> read_table(const Json& object) {
  std::map<std::string, std::string> table;
  for (const Json& member : object.children()) table.emplace(member.key(), member.text());
  return table;
}

/// The files that a manifest lists get removed, so none may lie outside its folder.
bool stays_inside(const std::string& path) {
  return path == clean_path(path) && !path.starts_with('/') && !path.starts_with('.');
}

Expected<Manifest> parse_manifest(std::string_view text) {
  const auto document = JsonDocument::parse(text);
  if (!document) return Failure{"is not valid JSON"};
  const Json& root = document->root();
  if (root["format"].text() != std::to_string(manifest_format)) {
    return Failure{fmt::format("is not in format {}, which this release reads", manifest_format)};
  }
  Manifest manifest{.language = std::string(root["language"].text()),
                    .generator = std::string(root["generator"].text()),
                    .root = std::string(root["root"].text()),
                    .import_path = std::string(root["import_path"].text()),
                    .providers = read_table(root["providers"]),
                    .files = read_table(root["files"])};
  for (const Json& pattern : root["only"].children()) manifest.only.emplace_back(pattern.text());
  for (const Json& module : root["modules"].children()) {
    manifest.modules.push_back({std::string(module.key()), std::string(module["source"].text()),
                                std::string(module["version"].text())});
  }
  if (!std::ranges::all_of(manifest.files, [](auto& file) { return stays_inside(file.first); })) {
    return Failure{"lists a file outside its folder"};
  }
  return manifest;
}

}  // namespace

std::string file_digest(std::string_view text) {
  constexpr std::size_t kept_bytes = 8;  // It only has to notice edits.
  return to_hex(digest(Digest::sha256, text).substr(0, kept_bytes));
}

std::string manifest_text(const Manifest& manifest) {
  JsonWriter out(JsonWriter::Style::indented);
  out.begin_object().key("format").integer(manifest_format);
  out.key("language").string(manifest.language).key("generator").string(manifest.generator);
  out.key("root").string(manifest.root);
  if (!manifest.import_path.empty()) out.key("import_path").string(manifest.import_path);
  out.key("only").begin_array();
  for (const std::string& pattern : manifest.only) out.string(pattern);
  out.end_array().key("modules").begin_object();
  for (const ModuleSource& module : manifest.modules) {
    out.key(module.name).begin_object().key("source").string(module.source);
    if (!module.version.empty()) out.key("version").string(module.version);
    out.end_object();
  }
  out.end_object();
  write_table(out, "providers", manifest.providers);
  write_table(out, "files", manifest.files);
  return out.end_object().take() + "\n";
}

std::optional<Manifest> load_manifest(const std::string& root, const std::string& folder,
                                      Diagnostics& diagnostics) {
  const std::string name = resolve_path(folder, manifest_file);
  const std::string path = resolve_path(root, name);
  if (file_kind(path) != FileKind::regular) return std::nullopt;
  Expected<Manifest> manifest = parse_manifest(read_file(path));
  if (manifest) return *std::move(manifest);
  diagnostics.error("unreadable-sdk-manifest"_code, "Unreadable SDK manifest")
      .because(fmt::format("{} {}.", name, manifest.error().message))
      .fix(fmt::format("Restore it, or remove the folder {} and run \"loam sdk generate\".",
                       folder));
  return std::nullopt;
}

}  // namespace loam::codegen
