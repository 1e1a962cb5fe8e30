#include "value/type_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "value/convert.h"

namespace loam {
namespace {

std::string constraint_name(Type type) {
  return replace_all(type.friendly_name(), "dynamic", "any one type");
}

ValueError wrong_type_obstacle(Type from, Type to) {
  return {{}, fmt::format("{} required, but have {}", constraint_name(to), from.friendly_name())};
}

PathStep step_to_member_type(Type container, std::size_t index) {
  if (container.is(TypeKind::object))
    return PathStep::attribute(container.attributes()[index].name);
  return PathStep::index(Value::integer(static_cast<std::int64_t>(index)));
}

std::optional<ValueError> obstacle_to_collection(Type from, Type to) {
  if (to.is(TypeKind::map) ? !from.is_keyed() : !from.is_sequence()) {
    return wrong_type_obstacle(from, to);
  }
  if (from.is_collection()) {
    auto obstacle = conversion_obstacle(from.element(), to.element());
    if (obstacle) return ValueError{{}, "incorrect element type: " + obstacle->text()};
    return std::nullopt;
  }
  const auto element = element_target(from, to);
  if (!element) return ValueError{{}, "all elements must have the same type"};
  const std::size_t count = from.elements().size() + from.attributes().size();
  for (std::size_t i = 0; i < count; ++i) {
    if (i != 0 && from.member(i) == from.member(i - 1)) continue;
    auto obstacle = conversion_obstacle(from.member(i), *element);
    if (obstacle) return std::move(*obstacle).inside(step_to_member_type(from, i));
  }
  return std::nullopt;
}

std::optional<ValueError> obstacle_to_tuple(Type from, Type to) {
  if (!from.is(TypeKind::tuple)) return wrong_type_obstacle(from, to);
  if (!same_shape(from, to)) {
    return ValueError{{},
                      fmt::format("a tuple of length {} is required, but this one has length {}",
                                  to.elements().size(), from.elements().size())};
  }
  for (std::size_t i = 0; i < to.elements().size(); ++i) {
    auto obstacle = conversion_obstacle(from.member(i), to.member(i));
    if (obstacle) return std::move(*obstacle).inside(step_to_member_type(to, i));
  }
  return std::nullopt;
}

std::optional<ValueError> obstacle_to_object(Type from, Type to) {
  if (!from.is_keyed()) return wrong_type_obstacle(from, to);
  const bool from_map = from.is(TypeKind::map);
  for (const TypeAttribute& wanted : to.attributes()) {
    const TypeAttribute* given = from.find_attribute(wanted.name);
    if (given == nullptr && wanted.optional) continue;  // A map may not have the key either.
    if (given == nullptr && !from_map) {
      return ValueError{{}, fmt::format("attribute {} is required", quote(wanted.name))};
    }
    auto obstacle = conversion_obstacle(from_map ? from.element() : given->type, wanted.type);
    if (obstacle) return std::move(*obstacle).inside(PathStep::attribute(wanted.name));
  }
  return std::nullopt;
}

}  // namespace

std::vector<Type> member_types(Type type) {
  if (type.is_collection()) return {type.element()};
  std::vector<Type> members(type.elements().size() + type.attributes().size());
  for (std::size_t i = 0; i < members.size(); ++i) members[i] = type.member(i);
  return members;
}

bool same_shape(Type a, Type b) {
  return a.kind() == b.kind() && a.elements().size() == b.elements().size() &&
         std::ranges::equal(a.attributes(), b.attributes(), {}, &TypeAttribute::name,
                            &TypeAttribute::name);
}

Type with_member_types(Type shape, std::vector<Type> members) {
  if (shape.is_collection()) return Type::collection(shape.kind(), members[0]);
  if (shape.is(TypeKind::tuple)) return Type::tuple(std::move(members));
  std::vector<TypeAttribute> attributes;
  attributes.reserve(members.size());
  for (const TypeAttribute& attribute : shape.attributes()) {
    attributes.push_back({attribute.name, members[attributes.size()]});
  }
  return Type::object(std::move(attributes));
}

std::optional<Type> element_target(Type from, Type to) {
  if (!to.element().is_dynamic()) return to.element();
  const std::vector<Type> members = member_types(from);
  if (members.empty()) return Type::dynamic();
  const auto common = unify(members);
  // An untyped null beside containers leaves the type open, which only a map gets away with.
  const bool open = common && common->is_dynamic() && !to.is(TypeKind::map);
  if (open && !std::ranges::all_of(members, &Type::is_dynamic)) return std::nullopt;
  return common;
}

std::optional<ValueError> conversion_obstacle(Type from, Type to) {
  if (from == to.without_optionals() || from.is_dynamic() || to.is_dynamic()) return std::nullopt;
  if (to.is_collection()) return obstacle_to_collection(from, to);
  if (to.is(TypeKind::tuple)) return obstacle_to_tuple(from, to);
  if (to.is(TypeKind::object)) return obstacle_to_object(from, to);
  if (from.is_primitive() && (from.is(TypeKind::string) || to.is(TypeKind::string))) {
    return std::nullopt;
  }
  return wrong_type_obstacle(from, to);
}

bool can_convert(Type from, Type to) { return !conversion_obstacle(from, to); }

bool conforms(Type actual, Type constraint) {
  constraint = constraint.without_optionals();
  if (actual == constraint || constraint.is_dynamic()) return true;
  if (!constraint.contains_dynamic() || !same_shape(actual, constraint)) return false;
  return std::ranges::equal(member_types(actual), member_types(constraint), conforms);
}

}  // namespace loam
