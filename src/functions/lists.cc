#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "functions/families.h"
#include "functions/support.h"
#include "value/convert.h"

namespace loam::functions {
namespace {

Value run_chunklist(const Call& call) {
  const std::int64_t wanted = whole_number(call[1], "the size");
  if (wanted < 0) throw CallError("the size cannot be negative");
  const Type type = call[0].type();
  Arguments rest = call[0].elements();
  const std::size_t size = wanted == 0 ? rest.size() : static_cast<std::size_t>(wanted);
  std::vector<Value> chunks;
  while (!rest.empty()) {
    const Arguments chunk = rest.first(std::min(size, rest.size()));
    chunks.push_back(Value::list(type.element(), copy_of(chunk)));
    rest = rest.subspan(chunk.size());
  }
  return Value::list(type, std::move(chunks)).marked(call[0].marks() | call[1].marks());
}

Value run_compact(const Call& call) {
  if (!call[0].is_wholly_known()) return Value::unknown(call.result_type);
  std::vector<Value> kept;
  for (const Value& element : call[0].elements()) {
    if (!element.as_string().empty()) kept.push_back(element);
  }
  return string_list(std::move(kept));
}

std::optional<Type> common_list_type(Arguments arguments) {
  std::vector<Type> types;
  for (const Value& argument : arguments) {
    if (!argument.is(TypeKind::list)) return std::nullopt;
    types.push_back(argument.type());
  }
  return unify(types);
}

Type concat_type(Arguments arguments) {
  if (arguments.empty()) throw CallError("at least one list is needed");
  std::size_t count = 0;
  for (const Value& argument : arguments) count += argument.size();
  check_element_count(count);
  if (const auto list = common_list_type(arguments)) return *list;

  std::vector<Type> types;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Type type = arguments[i].type();
    if (type.is(TypeKind::tuple)) {
      types.insert(types.end(), type.elements().begin(), type.elements().end());
    } else if (!type.is(TypeKind::list)) {
      throw CallError(i, expected_but("a list or tuple", arguments[i]));
    } else if (!arguments[i].is_known()) {
      return Type::dynamic();
    } else {
      types.insert(types.end(), arguments[i].size(), type.element());
    }
  }
  return Type::tuple(std::move(types));
}

Value run_concat(const Call& call) {
  std::vector<Value> elements;
  Marks marks = Marks::none;
  for (const Value& argument : call.arguments) {
    const Value part =
        call.result_type.is(TypeKind::list) ? converted(argument, call.result_type) : argument;
    elements.insert(elements.end(), part.elements().begin(), part.elements().end());
    marks |= argument.marks();
  }
  return sequence_like(call.result_type, std::move(elements)).marked(marks);
}

Value run_distinct(const Call& call) {
  if (!call[0].is_wholly_known()) return Value::unknown(call.result_type);
  ValueSet seen(call[0].size());
  std::vector<Value> kept;
  for (const Value& element : call[0].elements()) {
    if (seen.insert(element).second) kept.push_back(element);
  }
  return Value::list(call.result_type.element(), std::move(kept));
}

std::size_t wrapped_index(const Value& index, std::size_t size) {
  const std::int64_t given = whole_number(index, "the index");
  if (size == 0) throw CallError("the list is empty");
  const auto length = static_cast<std::int64_t>(size);
  return static_cast<std::size_t>((given % length + length) % length);
}

Type element_type(Arguments arguments) {
  const Type type = arguments[0].type();
  if (type.is(TypeKind::list)) return type.element();
  if (!type.is(TypeKind::tuple)) throw CallError(expected_but("a list or tuple", arguments[0]));
  if (!arguments[1].is_known()) return Type::dynamic();
  return type.elements()[wrapped_index(arguments[1], type.elements().size())];
}

Value run_element(const Call& call) { return call[0].at(wrapped_index(call[1], call[0].size())); }

struct Flattener {
  std::vector<Value> leaves;
  Marks marks = Marks::none;
  bool known = true;
  std::size_t visited = 0;  // Shared parts can make this far more than the input's size.

  void add(const Value& value) {
    if (value.type().is_sequence() && !value.is_null()) {
      marks |= value.marks();
      known = known && has_known_length(value);
      visited += value.size();
      check_element_count(visited);
      for (const Value& element : value.elements()) add(element);
    } else if (!value.is_known() && value.type().is_dynamic()) {
      marks |= value.marks();
      known = false;
    } else {
      leaves.push_back(value);
    }
  }
};

Value run_flatten(const Call& call) {
  if (!call[0].type().is_sequence()) {
    throw CallError(expected_but("a list, set or tuple", call[0]));
  }
  Flattener flattener;
  flattener.add(call[0]);
  const Value flat = flattener.known ? Value::tuple(std::move(flattener.leaves)) : Value::unknown();
  return flat.marked(flattener.marks);
}

Type reverse_type(Arguments arguments) {
  const Type type = arguments[0].type();
  if (!type.is_sequence()) throw CallError(0, expected_but("a list, set or tuple", arguments[0]));
  if (type.is_collection()) return Type::list(type.element());
  return Type::tuple({type.elements().rbegin(), type.elements().rend()});
}

Value run_reverse(const Call& call) {
  const Arguments elements = call[0].elements();
  return sequence_like(call.result_type, {elements.rbegin(), elements.rend()})
      .marked(call[0].marks());
}

/// Nothing if it is unknown.
std::optional<std::size_t> slice_bound(Arguments arguments, std::size_t index) {
  if (!arguments[index].is_known()) return std::nullopt;
  const std::int64_t given = whole_argument(arguments, index);
  if (given < 0) throw CallError(index, "an index cannot be negative");
  const Value& list = arguments[0];
  const bool is_tuple = list.is(TypeKind::tuple);
  const auto bound = static_cast<std::size_t>(given);
  if ((is_tuple || list.is_known()) &&
      bound > (is_tuple ? list.type().elements().size() : list.size())) {
    throw CallError(index, "the index is past the end of the list");
  }
  return bound;
}

Type slice_type(Arguments arguments) {
  const Type type = arguments[0].type();
  if (!is_ordered(type)) throw CallError(0, expected_but("a list or tuple", arguments[0]));
  const auto begin = slice_bound(arguments, 1);
  const auto end = slice_bound(arguments, 2);
  if (begin && end && *begin > *end) throw CallError(1, "the start is after the end");
  if (type.is(TypeKind::list)) return type;
  if (!begin || !end) return Type::dynamic();
  const auto types = type.elements().subspan(*begin, *end - *begin);
  return Type::tuple({types.begin(), types.end()});
}

Value run_slice(const Call& call) {
  const std::size_t begin = *slice_bound(call.arguments, 1);
  const std::size_t end = *slice_bound(call.arguments, 2);
  return sequence_like(call.result_type, copy_of(call[0].elements().subspan(begin, end - begin)))
      .marked(call[0].marks());
}

Value run_sort(const Call& call) {
  const Value& list = call[0];
  if (!list.is_known()) {
    return Value::unknown(list.type(), {.not_null = true,
                                        .min_length = list.refinement().min_length,
                                        .max_length = list.refinement().max_length});
  }
  if (!list.is_wholly_known()) {
    return string_list(std::vector(list.size(), Value::unknown(Type::string())));
  }
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list.elements()[i].is_null()) throw CallError(fmt::format("element {} is null", i));
  }
  std::vector<Value> strings = copy_of(list.elements());
  std::sort(strings.begin(), strings.end(),
            [](const Value& a, const Value& b) { return a.as_string() < b.as_string(); });
  return string_list(std::move(strings));
}

}  // namespace

Family list_functions() {
  Family family{"Lists"};
  const Type any = Type::dynamic();
  const Type strings = Type::list(Type::string());
  family.add("chunklist", "Cuts a list into lists of `size` elements; the last may be shorter.")
      .takes("list", Type::list(any), Allow::marks)
      .takes_number("size", Allow::marks)
      .typed_by([](Arguments arguments) { return Type::list(arguments[0].type()); })
      .gives(Type::list(Type::list(any)), run_chunklist);
  family.add("compact", "Drops empty strings and nulls.")
      .takes("list", strings)
      .gives(strings, run_compact);
  family.add("concat", "Joins lists end to end. The result is a tuple unless all are lists.")
      .takes_more("seqs", any, Allow::marks)
      .typed_by(concat_type)
      .gives(any, run_concat);
  family.add("distinct", "Drops repeats, keeping the first of each.")
      .takes("list", Type::list(any))
      .typed_by([](Arguments arguments) { return arguments[0].type(); })
      .gives(Type::list(any), run_distinct);
  family.add("element", "The element at `index`, which wraps around in both directions.")
      .takes_any("list", Allow::marks)
      .takes_number("index")
      .typed_by(element_type)
      .may_give_null()
      .gives(any, run_element);
  family.add("flatten", "Replaces nested lists, sets and tuples by their elements, at any depth.")
      .takes_any("list", Allow::marks)
      .gives(any, run_flatten);
  family.add("reverse", "The elements in reverse order.")
      .takes_any("list", Allow::marks)
      .typed_by(reverse_type)
      .gives(any, run_reverse);
  family.add("slice", "The elements from `start_index` up to, but not including, `end_index`.")
      .takes_any("list", Allow::marks)
      .takes_number("start_index")
      .takes_number("end_index")
      .typed_by(slice_type)
      .gives(any, run_slice);
  family.add("sort", "Sorts strings by their UTF-8 bytes.")
      .takes("list", strings, Allow::unknown)
      .gives(strings, run_sort);
  return family;
}

}  // namespace loam::functions
