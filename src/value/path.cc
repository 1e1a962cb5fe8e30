#include "value/path.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "value/compare.h"

namespace loam {
namespace {

using PartChange = std::function<Value(const Path&, const Value&)>;

std::string path_key_text(const Value& key) {
  if (key.is_present() && key.deep_marks() == Marks::none) {
    if (key.is(TypeKind::string)) return quote(key.as_string());
    if (key.is(TypeKind::number)) return key.as_number().text();
  }
  return "...";
}

/// Providers and state files mix up attribute and index steps, so only the key counts.
const Value* member_at_step(const Value& container, const PathStep& step) {
  const auto members = container.elements();
  if (container.is(TypeKind::set)) {
    const auto found = std::ranges::find_if(members, [&](const Value& member) {
      return member == step.key || known_equal(member, step.key);
    });
    return found == members.end() ? nullptr : &*found;
  }
  if (!step.key.is_present()) return nullptr;
  if (step.key.is(TypeKind::string)) return container.find(step.key.as_string());
  if (!step.key.is(TypeKind::number) || container.type().is_keyed()) return nullptr;
  const auto index = static_cast<std::size_t>(step.key.as_number().to_int64().value_or(-1));
  return index < members.size() ? &members[index] : nullptr;
}

std::optional<Value> step_into_unknown(const Value& unknown, const PathStep& step) {
  const Type type = unknown.type();
  if (type.is_dynamic() || type.is_collection()) return unknown.at(0);
  if (type.find_attribute(step.key.as_string()) != nullptr) {
    return unknown.get(step.key.as_string());
  }
  const auto index = static_cast<std::size_t>(step.key.as_number().to_int64().value_or(-1));
  if (step.key.is(TypeKind::number) && index < type.elements().size()) return unknown.at(index);
  return std::nullopt;
}

Value transform_part(const Value& value, Path& path, const PartChange& change) {
  std::vector<Value> members;
  members.reserve(value.size());
  bool changed = false;
  for (const Value& member : value.elements()) {
    path.push_back(step_to(value, members.size()));
    members.push_back(transform_part(member, path, change));
    path.pop_back();
    changed = changed || !members.back().is_identical(member);
  }
  return change(path, changed ? value.with_elements(std::move(members)) : value);
}

void collect_marked_paths(const Value& value, Marks mark, Path& path, std::vector<Path>& found) {
  if (has(value.marks(), mark)) found.push_back(path);
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (!has(value.elements()[i].deep_marks(), mark)) continue;
    path.push_back(step_to(value, i));
    collect_marked_paths(value.elements()[i], mark, path, found);
    path.pop_back();
  }
}

using PathTails = std::vector<std::span<const PathStep>>;

/// Follows all the paths together, so that each container is rebuilt once.
Value mark_path_tails(const Value& value, const PathTails& tails, Marks mark) {
  Marks own = Marks::none;
  std::map<std::size_t, PathTails> by_member;
  for (const auto tail : tails) {
    if (tail.empty() || (value.is(TypeKind::set) && value.size() != 0)) {
      own = mark;
    } else if (const Value* member = member_at_step(value, tail[0])) {
      const auto index = static_cast<std::size_t>(member - value.elements().data());
      by_member[index].push_back(tail.subspan(1));
    }
  }
  if (by_member.empty()) return value.marked(own);
  std::vector<Value> members(value.elements().begin(), value.elements().end());
  for (const auto& [index, rest] : by_member) {
    members[index] = mark_path_tails(members[index], rest, mark);
  }
  return value.with_elements(std::move(members)).marked(own);
}

}  // namespace

std::string path_text(const Path& path) {
  std::string text;
  for (const PathStep& step : path) {
    text += step.kind == PathStep::Kind::attribute ? fmt::format(".{}", step.key.as_string())
                                                   : fmt::format("[{}]", path_key_text(step.key));
  }
  return text;
}

std::optional<Value> value_at(const Value& value, const Path& path) {
  std::optional<Value> part = value;
  for (const PathStep& step : path) {
    if (!part->is_known()) {
      part = step_into_unknown(*part, step);
    } else if (const Value* member = member_at_step(*part, step)) {
      part = member->marked(part->marks());
    } else {
      part.reset();
    }
    if (!part) break;
  }
  return part;
}

Value part_at(const Value& value, const Path& path) {
  return value_at(value, path).value_or(Value());
}

PathStep step_to(const Value& container, std::size_t index) {
  switch (container.kind()) {
    case TypeKind::object: return PathStep::attribute(std::string(container.key(index)));
    case TypeKind::map: return PathStep::index(Value::string(std::string(container.key(index))));
    case TypeKind::set: return PathStep::index(container.at(index).unmarked());
    default: return PathStep::index(Value::integer(static_cast<std::int64_t>(index)));
  }
}

ValueError ValueError::inside(PathStep step) && {
  path.insert(path.begin(), std::move(step));
  return std::move(*this);
}

std::string ValueError::text() const {
  std::string words;
  for (const PathStep& step : path) {
    const bool attribute = step.kind == PathStep::Kind::attribute;
    words += fmt::format("{} {}: ", attribute ? "attribute" : "element", path_key_text(step.key));
  }
  return words + message;
}

Value transform(const Value& value, const PartChange& change) {
  Path path;
  return transform_part(value, path, change);
}

Value unknowns_as_null(const Value& value) {
  if (value.is_wholly_known()) return value;
  if (!value.is_known()) return Value::null(value.type()).marked(value.marks());
  std::vector<Value> members;
  members.reserve(value.size());
  for (const Value& member : value.elements()) members.push_back(unknowns_as_null(member));
  return value.with_elements(std::move(members));
}

std::vector<Path> marked_paths(const Value& value, Marks mark) {
  std::vector<Path> found;
  Path path;
  if (has(value.deep_marks(), mark)) collect_marked_paths(value, mark, path, found);
  return found;
}

Value mark_paths(const Value& value, const std::vector<Path>& paths, Marks mark) {
  return mark_path_tails(value, PathTails(paths.begin(), paths.end()), mark);
}

}  // namespace loam
