#include <algorithm>
#include <unordered_set>

#include "value/convert.h"
#include "value/type_rules.h"

namespace loam {
namespace {

/// In order of first appearance. Repeats never change the outcome, only its cost.
std::vector<Type> distinct_types(std::span<const Type> types) {
  const auto hash = [](Type type) { return type.hash(); };
  std::unordered_set<Type, decltype(hash)> seen;
  std::vector<Type> distinct;
  for (const Type type : types) {
    if (seen.insert(type).second) distinct.push_back(type);
  }
  return distinct;
}

bool all_convert(std::span<const Type> types, Type to) {
  return std::ranges::all_of(types, [&](Type from) { return can_convert(from, to); });
}

/// Whether `a` is a better common type than `b`. Many pairs have no order.
bool is_preferred(Type a, Type b) {
  if (a == b || a.is_dynamic()) return false;
  if (b.is_dynamic()) return true;
  if (a.kind() != b.kind()) {
    if (a.is(TypeKind::string)) return b.is_primitive();
    if (a.is(TypeKind::list)) return b.is_sequence();
    if (a.is(TypeKind::tuple)) return b.is(TypeKind::set);
    return a.is(TypeKind::map) && b.is(TypeKind::object);
  }
  if (!same_shape(a, b)) return false;
  bool better = false;
  const std::vector<Type> members = member_types(a);
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (is_preferred(b.member(i), members[i])) return false;
    better = better || is_preferred(members[i], b.member(i));
  }
  return better;
}

/// Tries each type after all that are preferred to it, and takes the first that suits the rest.
std::optional<Type> unify_by_preference(std::span<const Type> types) {
  std::vector<std::ptrdiff_t> betters(types.size());
  std::vector<Type> queue;
  for (std::size_t i = 0; i < types.size(); ++i) {
    betters[i] = std::ranges::count_if(types, [&](Type t) { return is_preferred(t, types[i]); });
    if (betters[i] == 0) queue.push_back(types[i]);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const Type candidate = queue[next];
    if (all_convert(types, candidate)) return candidate;
    for (std::size_t i = 0; i < types.size(); ++i) {
      if (is_preferred(candidate, types[i]) && --betters[i] == 0) queue.push_back(types[i]);
    }
  }
  return std::nullopt;
}

/// One collection that can hold the members of them all.
std::optional<Type> unify_as_collection(TypeKind kind, std::span<const Type> types) {
  std::vector<Type> members;
  for (const Type type : types) std::ranges::copy(member_types(type), std::back_inserter(members));
  const auto element = unify(members);
  if (!element) return std::nullopt;
  const Type collection = Type::collection(kind, *element);
  return all_convert(types, collection) ? std::optional(collection) : std::nullopt;
}

/// Tuples or objects: member by member if their shapes agree, or else as the `fallback` kind.
std::optional<Type> unify_structures(std::span<const Type> types, TypeKind fallback) {
  if (std::ranges::all_of(types, [&](Type type) { return same_shape(type, types[0]); })) {
    std::vector<Type> members = member_types(types[0]);
    std::vector<Type> column(types.size());
    for (std::size_t i = 0; i < members.size(); ++i) {
      std::ranges::transform(types, column.begin(), [&](Type type) { return type.member(i); });
      const auto member = unify(column);
      if (!member) return std::nullopt;
      members[i] = *member;
    }
    const Type result = with_member_types(types[0], std::move(members));
    if (all_convert(types, result)) return result;
  }
  return unify_as_collection(fallback, types);
}

/// Tuples beside lists, or objects beside maps: the structures become one collection first.
std::optional<Type> unify_with_collections(std::vector<Type> types, TypeKind structure,
                                           TypeKind collection) {
  const auto is_structure = [&](Type type) { return type.is(structure); };
  std::vector<Type> structures;
  std::ranges::copy_if(types, std::back_inserter(structures), is_structure);
  const auto merged = unify_as_collection(collection, structures);
  if (!merged) return std::nullopt;
  std::ranges::replace_if(types, is_structure, *merged);
  const auto result = unify(types);
  return result && result->is(collection) ? result : std::nullopt;
}

}  // namespace

std::optional<Type> unify(std::span<const Type> types) {
  if (types.empty()) return std::nullopt;
  if (std::ranges::all_of(types, [&](Type type) { return type == types[0]; })) return types[0];
  const std::vector<Type> distinct = distinct_types(types);
  const auto any = [&](TypeKind kind) {
    return std::ranges::any_of(distinct, [&](Type type) { return type.is(kind); });
  };
  const auto only = [&](TypeKind one, TypeKind other) {
    return std::ranges::all_of(
        distinct, [&](Type type) { return type.is(one) || type.is(other) || type.is_dynamic(); });
  };
  using enum TypeKind;
  for (const TypeKind kind : {list, set, map, tuple, object}) {
    if (!only(kind, kind)) continue;
    if (any(dynamic)) return Type::dynamic();
    if (kind == tuple) return unify_structures(distinct, list);
    return kind == object ? unify_structures(distinct, map) : unify_as_collection(kind, distinct);
  }
  if (any(tuple) && any(object)) return std::nullopt;
  std::optional<Type> result;
  if (only(list, tuple)) result = unify_with_collections(distinct, tuple, list);
  if (only(map, object)) result = unify_with_collections(distinct, object, map);
  return result ? result : unify_by_preference(distinct);
}

}  // namespace loam
