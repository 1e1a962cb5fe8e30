#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/unicode.h"
#include "functions/families.h"
#include "functions/support.h"
#include "value/convert.h"

namespace loam::functions {
namespace {

Value run_alltrue(const Call& call) {
  for (const Value& element : call[0].elements()) {
    if (!element.is_known()) return Value::unknown(Type::boolean());
    if (!element.is_true()) return Value::boolean(false);
  }
  return Value::boolean(true);
}

Value run_anytrue(const Call& call) {
  for (const Value& element : call[0].elements()) {
    if (element.is_true()) return Value::boolean(true);
  }
  return call[0].is_wholly_known() ? Value::boolean(false) : Value::unknown(Type::boolean());
}

Type coalesce_type(Arguments arguments) {
  if (arguments.empty()) throw CallError("at least one argument is needed");
  std::vector<Type> types;
  for (const Value& argument : arguments) types.push_back(argument.type());
  const auto type = unify(types);
  if (!type) throw CallError("the arguments have no type in common");
  return *type;
}

Value run_coalesce(const Call& call) {
  for (const Value& argument : call.arguments) {
    Value candidate = converted(argument, call.result_type);
    if (!candidate.is_known()) return Value::unknown(call.result_type);
    const bool blank = call.result_type.is(TypeKind::string) && candidate.as_string().empty();
    if (!candidate.is_null() && !blank) return candidate;
  }
  throw CallError("every argument is null or an empty string");
}

Type coalescelist_type(Arguments arguments) {
  if (arguments.empty()) throw CallError("at least one list is needed");
  bool alike = true;
  for (const Value& argument : arguments) {
    if (!argument.is_known()) return Type::dynamic();
    if (!is_ordered(argument.type())) throw CallError(expected_but("lists or tuples", argument));
    alike = alike && argument.type() == arguments[0].type();
  }
  return alike ? arguments[0].type() : Type::dynamic();
}

Value run_coalescelist(const Call& call) {
  for (const Value& argument : call.arguments) {
    if (!argument.is_known()) return Value::unknown(call.result_type);
    if (argument.size() > 0) return argument;
  }
  throw CallError("every list is empty or null");
}

Value run_contains(const Call& call) {
  if (!call[0].type().is_sequence()) throw CallError(expected_but("a list, set or tuple", call[0]));
  bool undecided = false;
  for (const Value& element : call[0].elements()) {
    Value same = equals(call[1], element);
    if (same.is_true()) return same;
    undecided = undecided || !same.is_known();
  }
  return undecided ? Value::unknown(Type::boolean()) : Value::boolean(false);
}

Value run_index(const Call& call) {
  if (!is_ordered(call[0].type())) throw CallError(expected_but("a list or tuple", call[0]));
  const Arguments elements = call[0].elements();
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const Value same = equals(elements[i], call[1]);
    if (!same.is_known()) return Value::unknown(Type::number());
    if (same.is_true()) return count_value(i);
  }
  throw CallError("the value is not in the list");
}

Value count_between(std::size_t least, std::optional<std::size_t> most) {
  const auto bound = [](std::size_t count) {
    return NumberBound{Number(static_cast<std::int64_t>(count))};
  };
  Refinement range{.not_null = true, .minimum = bound(least)};
  if (most) range.maximum = bound(*most);
  return Value::unknown(Type::number(), std::move(range));
}

Value length_of(const Value& value) {
  const Type type = value.type();
  switch (type.kind()) {
    case TypeKind::boolean:
    case TypeKind::number: throw CallError(expected_but("a string or a collection", value));
    case TypeKind::dynamic: return Value::unknown(Type::number());
    case TypeKind::tuple: return count_value(type.elements().size());
    case TypeKind::object: return count_value(type.attributes().size());
    case TypeKind::string:
      if (value.is_known()) return count_value(count_graphemes(value.as_string()));
      return count_between(count_graphemes(value.refinement().prefix), std::nullopt);
    default:
      if (has_known_length(value)) return count_value(value.size());
      if (value.is_known()) return count_between(1, value.size());
      return count_between(value.refinement().min_length, value.refinement().max_length);
  }
}

Value run_length(const Call& call) { return length_of(call[0]).marked(call[0].marks()); }

Type matchkeys_key_type(Arguments arguments) {
  const auto type = unify(std::array{arguments[1].type(), arguments[2].type()});
  if (!type) throw CallError("the keys and the search set have no type in common");
  return *type;
}

Type matchkeys_type(Arguments arguments) {
  matchkeys_key_type(arguments);
  return arguments[0].type();
}

Value run_matchkeys(const Call& call) {
  const Value& values = call[0];
  if (values.size() != call[1].size()) {
    throw CallError(fmt::format("there are {} values but {} keys", values.size(), call[1].size()));
  }
  if (call[2].size() > 0 && !all_wholly_known(call.arguments)) {
    return Value::unknown(call.result_type);
  }
  const Type key_type = matchkeys_key_type(call.arguments);
  const Value keys = converted(call[1], key_type);
  const Value search = converted(call[2], key_type);
  const ValueSet wanted(search.elements().begin(), search.elements().end(), search.size());
  std::vector<Value> found;
  for (std::size_t i = 0; i < values.size() && !wanted.empty(); ++i) {
    if (wanted.contains(keys.elements()[i])) found.push_back(values.elements()[i]);
  }
  return Value::list(call.result_type.element(), std::move(found));
}

[[noreturn]] void fail_more_than_one() { throw CallError(0, "it has more than one element"); }

Type one_type(Arguments arguments) {
  const Type type = arguments[0].type();
  if (!type.is_sequence()) throw CallError(0, expected_but("a list, set or tuple", arguments[0]));
  if (type.elements().size() > 1) fail_more_than_one();
  return type.elements().empty() ? type.element() : type.elements().front();
}

Value run_one(const Call& call) {
  if (!has_known_length(call[0])) return Value::unknown(call.result_type);
  if (call[0].size() > 1) fail_more_than_one();
  return call[0].size() == 0 ? Value::null(call.result_type) : call[0].at(0);
}

}  // namespace

Family search_functions() {
  Family family{"Searching and testing"};
  const Type any = Type::dynamic();
  const Allow any_value = Allow::null | Allow::unknown | Allow::untyped;
  family.add("alltrue", "Whether every element is true. True for an empty list.")
      .takes("list", Type::list(Type::boolean()))
      .gives(Type::boolean(), run_alltrue);
  family.add("anytrue", "Whether some element is true. False for an empty list.")
      .takes("list", Type::list(Type::boolean()))
      .gives(Type::boolean(), run_anytrue);
  family.add("coalesce", "The first argument that is neither null nor an empty string.")
      .takes_more("vals", any, any_value)
      .typed_by(coalesce_type)
      .gives(any, run_coalesce);
  family.add("coalescelist", "The first list that is not empty.")
      .takes_more("vals", any, any_value)
      .typed_by(coalescelist_type)
      .gives(any, run_coalescelist);
  family.add("contains", "Whether a list, set or tuple holds `value`. Types are not converted.")
      .takes_any("list")
      .takes_any("value")
      .typed_by([](Arguments) { return Type::boolean(); })
      .gives(any, run_contains);
  family.add("index", "The index of the first element that equals `value`. None is an error.")
      .takes_any("list")
      .takes_any("value")
      .typed_by([](Arguments) { return Type::number(); })
      .gives(any, run_index);
  family.add("length", "The number of elements in a collection, or of characters in a string.")
      .takes_any("value", Allow::unknown | Allow::untyped | Allow::marks)
      .gives(Type::number(), run_length);
  family.add("matchkeys", "The `values` whose counterparts in `keys` are in `searchset`.")
      .takes("values", Type::list(any))
      .takes("keys", Type::list(any))
      .takes("searchset", Type::list(any))
      .typed_by(matchkeys_type)
      .gives(Type::list(any), run_matchkeys);
  family.add("one", "The only element of a list, set or tuple, or null if it is empty.")
      .takes_any("list")
      .typed_by(one_type)
      .may_give_null()
      .gives(any, run_one);
  return family;
}

}  // namespace loam::functions
