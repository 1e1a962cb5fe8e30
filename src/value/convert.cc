#include "value/convert.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "value/type_rules.h"

namespace loam {
namespace {

/// Assumes that there is no `conversion_obstacle`.
ValueResult convert_part(const Value& value, Type wanted);

/// `to`, with what it leaves open filled in from `from`: the type of a converted null or unknown.
Type resolve_dynamic(Type from, Type to) {
  if (from.is_dynamic() || !to.contains_dynamic()) return to;
  if (to.is_dynamic()) return from;
  std::vector<Type> members = member_types(to);
  for (std::size_t i = 0; i < members.size(); ++i) {
    Type source = from.member(i);
    if (to.is_collection()) {
      source = unify(member_types(from)).value_or(Type());
    } else if (from.is(TypeKind::object) && to.is(TypeKind::object)) {
      const TypeAttribute* given = from.find_attribute(to.attributes()[i].name);
      source = given != nullptr ? given->type : Type();
    }
    members[i] = resolve_dynamic(source, members[i]);
  }
  return with_member_types(to, std::move(members));
}

Value convert_unknown(const Value& value, Type type) {
  const Type from = value.type();
  if (from == type) return value;
  const Refinement& known = value.refinement();
  Refinement refinement{known.not_null};
  refinement.min_length = known.min_length;
  refinement.max_length = known.max_length;
  if (from.is(TypeKind::tuple) || from.is(TypeKind::object)) {
    refinement.max_length = refinement.min_length = member_types(from).size();
  }
  if (type.is(TypeKind::set) && refinement.min_length > 1) refinement.min_length = 1;
  return Value::unknown(type, std::move(refinement));
}

ValueResult convert_primitive(const Value& value, Type wanted) {
  if (value.is(TypeKind::number)) return Value::string(value.as_number().text());
  if (value.is(TypeKind::boolean)) return Value::string(value.is_true() ? "true" : "false");
  const std::string_view text = value.as_string();
  if (wanted.is(TypeKind::number)) {
    if (auto number = Number::parse(text)) return Value::number(*std::move(number));
    return ValueError{{}, "a number is required"};
  }
  if (text == "true" || text == "1") return Value::boolean(true);
  if (text == "false" || text == "0") return Value::boolean(false);
  return ValueError{{}, R"(a bool is required; only "true" and "false", in lower case, convert)"};
}

/// The element of a set is named by its place, which is more use in a message than its content.
PathStep step_for_message(const Value& container, std::size_t index) {
  if (container.type().is_keyed()) return step_to(container, index);
  return PathStep::index(Value::integer(static_cast<std::int64_t>(index)));
}

/// Converts each of the `members` of `container` in place.
std::optional<ValueError> convert_members(const Value& container, std::vector<Value>& members,
                                          Type shape) {
  for (std::size_t i = 0; i < members.size(); ++i) {
    auto member = convert_part(members[i], shape.member(i));
    if (!member) return std::move(member.error()).inside(step_for_message(container, i));
    members[i] = *std::move(member);
  }
  return std::nullopt;
}

/// Where the wanted type leaves parts open, the converted members may still differ there.
std::optional<ValueError> reconcile_members(const Value& container, std::vector<Value>& members) {
  std::vector<Type> types(members.size());
  std::ranges::transform(members, types.begin(), &Value::type);
  if (const auto common = unify(types)) {
    if (auto error = convert_members(container, members, Type::list(*common))) return error;
  }
  if (share_type(members)) return std::nullopt;
  return ValueError{{}, "all elements must have the same type"};
}

ValueResult convert_to_collection(const Value& value, Type wanted) {
  const bool length_is_open =
      value.is(TypeKind::set) && value.size() > 1 && !value.is_wholly_known();
  if (length_is_open && wanted.is(TypeKind::list)) {
    return Value::unknown(resolve_dynamic(value.type(), wanted.without_optionals()));
  }
  const Type element = element_target(value.type(), wanted).value_or(Type());
  std::vector<Value> members(value.elements().begin(), value.elements().end());
  auto error = convert_members(value, members, Type::list(element));
  if (!error && !share_type(members)) error = reconcile_members(value, members);
  if (error) return *std::move(error);

  if (wanted.is(TypeKind::list)) return Value::list(element, std::move(members));
  if (wanted.is(TypeKind::set)) return Value::set(element, std::move(members));
  std::vector<Value::Entry> entries;
  entries.reserve(members.size());
  for (Value& member : members) entries.emplace_back(value.key(entries.size()), std::move(member));
  return Value::map(element, std::move(entries));
}

ValueResult convert_to_object(const Value& value, Type wanted) {
  std::vector<Value> members;
  members.reserve(wanted.attributes().size());
  for (const TypeAttribute& attribute : wanted.attributes()) {
    const Value* given = value.find(attribute.name);
    if (given == nullptr && !attribute.optional) {
      return ValueError{{}, fmt::format("attribute {} is required", quote(attribute.name))};
    }
    // Whether a map's elements suit an optional attribute has not been checked yet.
    auto member = given == nullptr          ? Value::null(attribute.type)
                  : value.is(TypeKind::map) ? convert(*given, attribute.type)
                                            : convert_part(*given, attribute.type);
    if (!member) return std::move(member.error()).inside(PathStep::attribute(attribute.name));
    // As in OpenTofu, a null loses its marks here. Sensitive paths in state depend on it.
    members.push_back(member->is_null() ? member->unmarked() : *std::move(member));
  }
  return Value::object(wanted, std::move(members));
}

ValueResult convert_unmarked(const Value& value, Type wanted) {
  if (!value.is_present()) {
    const Type type = resolve_dynamic(value.type(), wanted.without_optionals());
    return value.is_null() ? Value::null(type) : convert_unknown(value, type);
  }
  if (wanted.is_primitive()) return convert_primitive(value, wanted);
  if (wanted.is_collection()) return convert_to_collection(value, wanted);
  if (wanted.is(TypeKind::object)) return convert_to_object(value, wanted);
  std::vector<Value> members(value.elements().begin(), value.elements().end());
  if (auto error = convert_members(value, members, wanted)) return *std::move(error);
  return Value::tuple(std::move(members));
}

ValueResult convert_part(const Value& value, Type wanted) {
  if (wanted.is_dynamic() || value.type() == wanted.without_optionals()) return value;
  auto result = convert_unmarked(value, wanted);
  if (result && value.marks() != Marks::none) return result->marked(value.marks());
  return result;
}

/// The keys of a marked value are secrets too, so the path stops at the first such part.
ValueError without_secret_keys(const Value& value, ValueError error) {
  Value part = value;
  for (std::size_t depth = 0; depth < error.path.size(); ++depth) {
    if (part.marks() != Marks::none) error.path.resize(depth);
    if (depth < error.path.size()) part = part_at(part, {error.path[depth]});
  }
  return error;
}

}  // namespace

ValueResult convert(const Value& value, Type wanted) {
  auto obstacle = conversion_obstacle(value.type(), wanted);
  auto result = obstacle ? ValueResult(*std::move(obstacle)) : convert_part(value, wanted);
  if (!result) return without_secret_keys(value, std::move(result.error()));
  return result;
}

}  // namespace loam
