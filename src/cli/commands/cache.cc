#include "install/store/cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "base/json.h"
#include "base/strings.h"
#include "cli/command.h"
#include "cli/download_bars.h"

namespace loam::cli {
namespace {

using CacheItems = std::vector<install::CacheItem>;

std::string_view cache_kind_name(install::CacheItem::Kind kind) {
  constexpr std::string_view names[] = {"provider", "module", "schema", "checksum"};
  return names[static_cast<std::size_t>(kind)];
}

/// A line for each provider and module.
std::string cache_lines(const CacheItems& items) {
  std::string text;
  for (const install::CacheItem& item : items) {
    if (item.name.empty()) continue;
    const auto days = static_cast<std::size_t>(item.idle / std::chrono::days(1));
    text += fmt::format("{:<8}  {:>8}  {}  (used {}", cache_kind_name(item.kind),
                        byte_size_text(item.bytes), item.name,
                        days == 0 ? "today" : counted(days, "day") + " ago");
    if (item.kind == install::CacheItem::Kind::provider) {
      text += ", " + counted(item.users.size(), "link");
    }
    text += ")\n";
  }
  return text;
}

/// "2 providers, 1 module and 0 schemas (1.5 MB)"
std::string cache_totals(const CacheItems& items) {
  using Kind = install::CacheItem::Kind;
  const auto count = [&](Kind kind) {
    const auto found = std::ranges::count(items, kind, &install::CacheItem::kind);
    return counted(static_cast<std::size_t>(found), cache_kind_name(kind));
  };
  std::uint64_t bytes = 0;
  for (const install::CacheItem& item : items) bytes += item.bytes;
  return fmt::format("{}, {} and {} ({})", count(Kind::provider), count(Kind::module),
                     count(Kind::schema), byte_size_text(bytes));
}

std::string cache_json(const std::string& folder, const CacheItems& items) {
  JsonWriter json(JsonWriter::Style::indented);
  json.begin_object().key("format_version").string("1.0").key("directory").string(folder);
  json.key("items").begin_array();
  for (const install::CacheItem& item : items) {
    if (item.kind == install::CacheItem::Kind::checksum) continue;
    json.begin_object().key("kind").string(cache_kind_name(item.kind));
    json.key("name").string(item.name).key("path").string(item.path);
    json.key("bytes").integer(static_cast<std::int64_t>(item.bytes));
    json.key("idle_seconds").integer(item.idle.count()).key("links").begin_array();
    for (const std::string& link : item.users) json.string(link);
    json.end_array().end_object();
  }
  return json.end_array().end_object().text() + "\n";
}

/// Empty after an error.
std::string cache_folder(Invocation& invocation) {
  std::string folder = install::cache_directory(invocation.environment);
  if (folder.empty()) {
    invocation.diagnostics.error("no-cache-folder"_code, "There is no cache")
        .because("Neither XDG_CACHE_HOME nor HOME names a folder.")
        .fix("Set one of them to an absolute path.");
  }
  return folder;
}

int run_cache_list(Invocation& invocation) {
  const std::string folder = cache_folder(invocation);
  if (folder.empty()) return 1;
  const CacheItems items = install::list_cache(folder);
  invocation.terminal.out(
      invocation.arguments.on("json")
          ? cache_json(folder, items)
          : fmt::format("{}{} holds {}.\n", cache_lines(items), folder, cache_totals(items)));
  return 0;
}

int run_cache_prune(Invocation& invocation) {
  const std::string folder = cache_folder(invocation);
  if (folder.empty()) return 1;
  const Arguments& arguments = invocation.arguments;
  install::PruneOptions options{.dry_run = arguments.on("dry-run")};
  if (arguments.has("older-than")) {
    options.idle = std::chrono::ceil<std::chrono::seconds>(arguments.duration("older-than"));
  }
  if (arguments.on("all")) options.idle = std::chrono::seconds(0);
  const install::Pruned pruned = install::prune_cache(folder, options);
  std::string text =
      fmt::format("{}{} {}.\n", cache_lines(pruned.removed),
                  options.dry_run ? "Would remove" : "Removed", cache_totals(pruned.removed));
  if (!pruned.busy.empty()) text += "\nKept for a running process:\n" + cache_lines(pruned.busy);
  if (std::ranges::any_of(pruned.removed, [](const auto& item) { return !item.users.empty(); })) {
    text += "\nDirectories that link to a removed provider need loam init again.\n";
  }
  invocation.terminal.out(text);
  return 0;
}

}  // namespace

Command cache_list_command() {
  return {.summary = "Show the providers and modules kept on this machine",
          .description =
              "Lists what the package store holds, with sizes, last use, and how many working "
              "directories link to each provider.",
          .example = "loam cache list",
          .flags = {switch_flag("json", "Print JSON, with the paths of the links.")},
          .run = run_cache_list};
}

Command cache_prune_command() {
  return {.summary = "Free the space of what is no longer used",
          .description =
              "Removes the providers that no working directory links to, and the modules and "
              "schemas that were not used for 30 days. What a running Loam uses always stays.",
          .example = "loam cache prune -older-than=720h",
          .flags = {duration_flag("older-than", "Instead, all that was not used for this long."),
                    switch_flag("all", "Instead, everything."),
                    switch_flag("dry-run", "Only say what would go.")},
          .run = run_cache_prune};
}

}  // namespace loam::cli
