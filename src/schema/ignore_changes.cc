#include <span>

#include "schema/change_rules.h"
#include "schema/members.h"
#include "value/convert.h"

// OpenTofu's quirks are kept, since they decide what a plan changes: `map.key` and
// `object["name"].more` lead nowhere, a final `object["name"]` ignores the whole object, and an
// unknown map is never ignored.
namespace loam::schema {
namespace {

/// The part that one step leads to, if the step is of the kind that the container takes.
std::optional<Value> strict_step(const Value& container, const PathStep& step) {
  const bool by_name = step.kind == PathStep::Kind::attribute;
  if (container.is(TypeKind::set) || by_name != container.is(TypeKind::object)) return std::nullopt;
  return value_at(container, {step});
}

/// Puts back one key of a map, which may mean adding or removing it.
Value restore_key(const Value& prior, const Value& config, std::string_view key) {
  std::vector<Value::Entry> entries;
  for (std::size_t i = 0; i < config.size(); ++i) {
    if (config.key(i) != key) entries.emplace_back(config.key(i), config.elements()[i]);
  }
  const Type element = config.type().element();
  if (const Value* kept = prior.find(key)) {
    const auto converted = convert(*kept, element);
    if (!converted) return config;
    entries.emplace_back(key, *converted);
  }
  if (entries.empty() && config.is_null()) return config;
  return Value::map(element, std::move(entries)).marked(config.marks());
}

Value restore_part(const Value& prior, const Value& config, std::span<const PathStep> steps) {
  const bool ends_in_key = steps.size() == 1 && steps[0].kind == PathStep::Kind::index &&
                           steps[0].key.is(TypeKind::string);
  if (steps.empty() || ends_in_key) {
    if (!config.is(TypeKind::map)) return prior;
    if (!config.is_known()) return config;
    return ends_in_key ? restore_key(prior, config, steps[0].key.as_string()) : prior;
  }
  const auto before = strict_step(prior, steps[0]);
  const auto wanted = strict_step(config, steps[0]);
  if (!before || !wanted || !config.is_known()) return config;

  const Value& key = steps[0].key;
  const std::ptrdiff_t index = key.is(TypeKind::string)
                                   ? config.find(key.as_string()) - config.elements().data()
                                   : key.as_number().to_int64().value_or(0);
  std::vector<Value> members(config.elements().begin(), config.elements().end());
  members[static_cast<std::size_t>(index)] = restore_part(*before, *wanted, steps.subspan(1));
  if (config.type().is_collection() && !share_type(members)) return config;
  return config.with_elements(std::move(members));
}

}  // namespace

Value ignore_changes(const Value& prior, const Value& config, const std::vector<Path>& paths) {
  if (prior.is_null()) return config;
  Value result = config;
  for (const Path& path : paths) result = restore_part(prior, result, path);
  return result;
}

Value without_read_only(const Block& block, const Value& prior) {
  return map_members(block, prior, [](const Member& member, const Value& part) {
    const Attribute* attribute = member.attribute;
    if (attribute != nullptr && attribute->computed && !attribute->optional) {
      return Value::null(part.type());
    }
    if (member.nested == nullptr) return part;
    return map_objects(member, part, [&](const Value& object) {
      return without_read_only(*member.nested, object);
    });
  });
}

}  // namespace loam::schema
