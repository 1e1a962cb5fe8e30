#include "server/worker/states/stored_secrets.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "base/json.h"
#include "base/strings.h"
#include "state/format.h"

namespace loam::server::worker {
namespace {

/// Sensitive attributes also hold user names and the like, which errors need.
constexpr std::size_t shortest_stored_secret = 8;

/// An attribute of any type is stored as its value beside that type.
bool is_typed_value(const Json& json) {
  return json.children().size() == 2 && json.find("value") != nullptr &&
         json.find("type") != nullptr;
}

/// Takes the strings at `path` and below. It takes all elements of a list for one of them.
void append_secret_lines(const Json& json, std::span<const PathStep> path, std::string& lines) {
  if (!path.empty() && json.kind() == JsonKind::object) {
    if (const Json* member = json.find(path.front().key.as_string()))
      append_secret_lines(*member, path.subspan(1), lines);
    if (is_typed_value(json)) append_secret_lines(json["value"], path, lines);
    return;
  }
  for (const Json& child : json.children())
    append_secret_lines(child, path.subspan(path.empty() ? 0 : 1), lines);
  if (!path.empty() || json.kind() != JsonKind::string) return;
  for (const std::string_view line : split(json.text(), '\n')) {
    if (trim(line).size() >= shortest_stored_secret) lines.append(line) += '\n';
  }
}

void append_secret_lines(const state::ObjectPtr& object, std::string& lines) {
  if (!object || object->sensitive_paths.empty()) return;
  const auto attributes = JsonDocument::parse(object->attributes.json());
  if (!attributes) return;
  for (const Path& path : object->sensitive_paths)
    append_secret_lines(attributes->root(), path, lines);
}

}  // namespace

std::string secret_lines_of(std::string bytes) {
  Diagnostics ignored;
  const std::optional<state::State> read = state::read_state(std::move(bytes), {}, ignored);
  if (!read) return {};
  std::string lines;
  for (const auto& [address, resource] : read->resources) {
    for (const auto& [key, instance] : resource.instances) {
      append_secret_lines(instance.current, lines);
      for (const auto& [id, deposed] : instance.deposed) append_secret_lines(deposed, lines);
    }
  }
  return lines;
}

}  // namespace loam::server::worker
