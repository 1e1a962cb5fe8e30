#include "upgrade/landing/journal.h"

#include <fmt/core.h>

#include <cstdlib>
#include <ranges>
#include <set>

#include "base/hash.h"
#include "base/json.h"
#include "base/os/files.h"

namespace loam::upgrade {
namespace {

constexpr std::int64_t landing_journal_version = 1;

std::string content_digest(const std::optional<std::string>& bytes) {
  return bytes ? to_hex(digest(Digest::sha256, *bytes)) : "";
}

unsigned mode_of(const std::string& path) {
  const std::optional<os::FileStatus> status = os::file_status(path);
  return status ? status->permissions : 0644;
}

// Paths and contents need not be UTF-8, so all are in Base64.
void write_paths(JsonWriter& out, std::string_view key, const std::vector<std::string>& paths) {
  out.key(key).begin_array();
  for (const std::string& path : paths) out.string(to_base64(path));
  out.end_array();
}

std::vector<std::string> read_paths(const Json& list) {
  std::vector<std::string> paths;
  for (const Json& item : list.children()) paths.push_back(from_base64(item.text()).value_or(""));
  return paths;
}

}  // namespace

std::string staged_path(const std::string& path) {
  return fmt::format("{}/.loam-new-{}", parent_path(path), content_digest(path).substr(0, 16));
}

LandingJournal LandingJournal::of(const std::vector<std::string>& folders,
                                  const FileChanges& changes) {
  LandingJournal journal{.folders = folders};
  std::set<std::string> missing;
  for (const auto& [path, before, after] : changes) {
    journal.files.push_back({path, before, content_digest(after), mode_of(path)});
    for (std::string folder = parent_path(path); file_kind(folder) == FileKind::missing;
         folder = parent_path(folder)) {
      missing.insert(folder);
    }
  }
  journal.new_folders.assign(missing.begin(), missing.end());
  return journal;
}

std::optional<LandingJournal> LandingJournal::parse(std::string_view text) {
  const auto document = JsonDocument::parse(text);
  if (!document) return std::nullopt;
  const Json& root = document->root();
  if (root["version"].text() != std::to_string(landing_journal_version)) return std::nullopt;
  LandingJournal journal{read_paths(root["folders"]), read_paths(root["new_folders"]), {}};
  for (const Json& item : root["files"].children()) {
    const std::optional<std::string> path = from_base64(item["path"].text());
    const bool existed = !item["before"].is_null();
    auto before = existed ? from_base64(item["before"].text()) : std::nullopt;
    if (!path || !path->starts_with('/') || existed != before.has_value()) return std::nullopt;
    const auto mode = std::strtoul(std::string(item["mode"].text()).c_str(), nullptr, 8);
    journal.files.push_back({*path, std::move(before), std::string(item["after_sha256"].text()),
                             static_cast<unsigned>(mode)});
  }
  return journal;
}

std::string LandingJournal::text() const {
  JsonWriter out(JsonWriter::Style::indented);
  out.begin_object().key("version").integer(landing_journal_version);
  write_paths(out, "folders", folders);
  write_paths(out, "new_folders", new_folders);
  out.key("files").begin_array();
  for (const File& file : files) {
    out.begin_object().key("path").string(to_base64(file.path));
    if (file.before) out.key("before").string(to_base64(*file.before));
    out.key("after_sha256").string(file.after_digest);
    out.key("mode").string(fmt::format("{:o}", file.mode)).end_object();
  }
  return out.end_array().end_object().take() + "\n";
}

std::vector<std::string> LandingJournal::roll_back() const {
  // These go first, to make room on a full disk.
  for (const File& file : files) os::discard_file(staged_path(file.path));
  std::vector<std::string> changed_since;
  for (const File& file : files) {
    const bool exists = file_kind(file.path) == FileKind::regular;
    const auto now = exists ? std::optional(read_file(file.path)) : std::nullopt;
    if (now == file.before) continue;
    if (content_digest(now) != file.after_digest) {
      changed_since.push_back(file.path);
    } else if (file.before) {
      create_directories(parent_path(file.path));
      replace_file(file.path, *file.before, file.mode, Durability::synced);
    } else {
      remove_tree(file.path);
    }
  }
  for (const std::string& folder : std::views::reverse(new_folders)) {
    os::discard_empty_folder(folder);
  }
  return changed_since;
}

}  // namespace loam::upgrade
