#include "engine/instance/hints.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/strings.h"
#include "schema/change_rules.h"
#include "value/brief.h"
#include "value/json_codec.h"

namespace loam::engine {
namespace {

std::vector<Path> known_differences(const Value& before, const Value& after) {
  std::vector<Path> paths = differing_paths(before, after);
  std::erase_if(paths, [&](const Path& path) { return !part_at(after, path).is_known(); });
  return paths;
}

}  // namespace

std::vector<Path> unchanged_server_values(std::vector<Path> paths, const Value& before,
                                          const Value& after) {
  std::erase_if(paths, [&](const Path& path) {
    const Value now = part_at(after.deep_unmarked(), path);
    return now.is_null() || now != part_at(before.deep_unmarked(), path);
  });
  return paths;
}

void forget_configured_server_values(const Subject& subject, const Value& config, Prior& prior) {
  if (!prior.object || prior.object->hints.server_values.empty()) return;
  // This has the prior object's computed values, and so the same keys in its sets.
  const Value proposed =
      schema::propose(subject.block(), prior.value.deep_unmarked(), config.deep_unmarked());
  auto object = std::make_shared<state::Object>(*prior.object);
  std::erase_if(object->hints.server_values, [&](const Path& path) {
    return subject.run.context.strict_providers || !part_at(proposed, path).is_null();
  });
  prior.object = std::move(object);
}

std::string update_digest(const Value& before, const Value& after) {
  constexpr std::size_t digest_bytes = 12;
  std::string text;
  for (const Path& path : known_differences(before, after)) {
    text += path_text(path);
    for (const Value* whole : {&before, &after}) {
      const Value part = part_at(*whole, path);
      text += value_to_json(part, part.type()) + "\n";
    }
  }
  return text.empty() ? "" : to_hex(digest(Digest::sha256, text).substr(0, digest_bytes));
}

void warn_of_repeated_update(Subject& subject, const state::Object& object,
                             const plan::Change& change) {
  const std::string& last = object.hints.last_update;
  if (change.action != plan::Action::update || last.empty()) return;
  if (last != update_digest(change.before, change.after)) return;
  std::vector<std::string> names;
  for (const Path& path : known_differences(change.before, change.after)) {
    names.push_back(argument_text(path));
  }
  const std::string list = join(names, ", ");
  subject.diagnostics.warning("repeated-update"_code, "The provider keeps undoing this update")
      .at(subject.config().range)
      .because(fmt::format(
          "The last update made this same change to {}, and it did not last. Unless something else "
          "has changed {} back, the provider or its API does, and every plan will show it again.",
          list, subject.address.text()))
      .fix(fmt::format("Set the value that the object has, or add this to the resource block:\n\n"
                       "  lifecycle {{\n    ignore_changes = [{}]\n  }}",
                       list));
}

}  // namespace loam::engine
