#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/strings.h"
#include "functions/families.h"
#include "functions/support.h"
#include "value/convert.h"

namespace loam::functions {
namespace {

/// A map or an object, as `type` says.
Value keyed_like(Type type, std::vector<Value::Entry> entries) {
  if (type.is(TypeKind::map)) return Value::map(type.element(), std::move(entries));
  return Value::object(std::move(entries));
}

Type object_type_of(const std::map<std::string_view, Type>& types) {
  std::vector<TypeAttribute> attributes;
  attributes.reserve(types.size());
  for (const auto& [name, type] : types) attributes.push_back({std::string(name), type});
  return Type::object(std::move(attributes));
}

Type keys_type(Arguments arguments) {
  const Type type = arguments[0].type();
  if (!type.is_keyed()) throw CallError(0, expected_but("a map or object", arguments[0]));
  if (type.is(TypeKind::map)) return Type::list(Type::string());
  return Type::tuple(std::vector(type.attributes().size(), Type::string()));
}

Value run_keys(const Call& call) {
  const Value& map = call[0];
  std::vector<Value> keys;
  if (map.is(TypeKind::object)) {
    for (const TypeAttribute& attribute : map.type().attributes()) {
      keys.push_back(Value::string(attribute.name));
    }
    return Value::tuple(std::move(keys)).marked(map.marks());
  }
  if (!map.is_known()) return Value::unknown(call.result_type).marked(map.marks());
  for (std::size_t i = 0; i < map.size(); ++i) keys.push_back(string_value(map.key(i)));
  return string_list(std::move(keys)).marked(map.marks());
}

Type values_type(Arguments arguments) {
  const Type type = arguments[0].type();
  if (!type.is_keyed()) throw CallError(expected_but("a map or object", arguments[0]));
  if (type.is(TypeKind::map)) return Type::list(type.element());
  std::vector<Type> types;
  for (const TypeAttribute& attribute : type.attributes()) types.push_back(attribute.type);
  return Type::tuple(std::move(types));
}

Value run_values(const Call& call) {
  return sequence_like(call.result_type, copy_of(call[0].elements())).marked(call[0].marks());
}

std::string missing_key(Arguments arguments) {
  return fmt::format("there is no key {} and no default was given",
                     quote(arguments[1].as_string()));
}

Type lookup_type(Arguments arguments) {
  if (arguments.size() > 3) throw CallError("there can be only one default");
  const bool has_default = arguments.size() == 3;
  const Type type = arguments[0].type();
  if (type.is(TypeKind::map)) {
    if (has_default && !convert(arguments[2], type.element())) {
      throw CallError(2, "the default must have the type of the map's elements, " +
                             type.element().friendly_name());
    }
    return type.element();
  }
  if (!type.is(TypeKind::object)) throw CallError(0, expected_but("a map or object", arguments[0]));
  if (!arguments[1].is_known()) return Type::dynamic();
  if (const auto* attribute = type.find_attribute(arguments[1].as_string())) return attribute->type;
  if (!has_default) throw CallError(0, missing_key(arguments));
  return arguments[2].type();
}

Value run_lookup(const Call& call) {
  const Marks marks = call[0].marks() | call[1].marks();
  if (const Value* found = call[0].find(call[1].as_string())) return found->marked(marks);
  if (call.arguments.size() < 3) throw CallError(missing_key(call.arguments));
  return converted(call[2], call.result_type).marked(marks);
}

/// The type of a merge of unlike arguments, some of them unknown.
Type unknown_merge_type(Arguments arguments) {
  std::map<std::string_view, Type> types;
  for (const Value& argument : arguments) {
    if (argument.is_null()) continue;
    const Type type = argument.type();
    if (type.is(TypeKind::object)) {
      for (const TypeAttribute& attribute : type.attributes())
        types[attribute.name] = attribute.type;
    } else if (argument.is_known()) {
      for (std::size_t i = 0; i < argument.size(); ++i) types[argument.key(i)] = type.element();
    } else {
      return Type::dynamic();
    }
  }
  return object_type_of(types);
}

Type merge_type(Arguments arguments) {
  bool alike = !arguments.empty();
  bool known = true;
  for (const Value& argument : arguments) {
    if (argument.type().is_dynamic()) return Type::dynamic();
    if (!argument.type().is_keyed()) throw CallError(expected_but("maps or objects", argument));
    alike = alike && argument.type() == arguments[0].type();
    known = known && argument.is_known();
  }
  if (alike) return arguments[0].type();
  return known ? Type::dynamic() : unknown_merge_type(arguments);  // A known result types itself.
}

Value run_merge(const Call& call) {
  std::vector<Value::Entry> entries;
  Marks marks = Marks::none;
  for (const Value& argument : call.arguments) {
    if (argument.is_null()) continue;
    if (!argument.type().is_keyed()) throw CallError(expected_but("maps or objects", argument));
    check_element_count(entries.size() + argument.size());
    for (std::size_t i = 0; i < argument.size(); ++i) {
      entries.emplace_back(argument.key(i), argument.elements()[i]);
    }
    marks |= argument.marks();
  }
  if (entries.empty() && !call.result_type.attributes().empty()) {
    throw CallError("every argument is a null object; add {} as an argument to get an empty one");
  }
  return keyed_like(call.result_type, std::move(entries)).marked(marks);
}

Value run_transpose(const Call& call) {
  const Value& map = call[0];
  if (!map.is_wholly_known()) return Value::unknown(call.result_type);
  std::map<std::string_view, std::vector<Value>> keys_by_element;
  std::size_t count = 0;
  for (std::size_t i = 0; i < map.size(); ++i) {
    const Value& list = map.elements()[i];
    if (list.is_null()) throw CallError(0, "one of the lists is null");
    count += list.size();
    check_element_count(count);
    const Value key = string_value(map.key(i));
    for (const Value& element : list.elements()) {
      if (element.is_null()) throw CallError(0, "one of the lists holds a null");
      keys_by_element[element.as_string()].push_back(key);
    }
  }
  std::vector<Value::Entry> entries;
  entries.reserve(keys_by_element.size());
  for (auto& [element, keys] : keys_by_element) {
    entries.emplace_back(element, string_list(std::move(keys)));
  }
  return keyed_like(call.result_type, std::move(entries));
}

void check_zipmap_keys(const Value& keys, std::size_t value_count) {
  if (keys.size() != value_count) {
    throw CallError(fmt::format("there are {} keys but {} values", keys.size(), value_count));
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys.elements()[i].is_null()) throw CallError(fmt::format("key {} is null", i));
  }
}

Type zipmap_type(Arguments arguments) {
  const Value& keys = arguments[0];
  const Type type = arguments[1].type();
  if (!is_ordered(type)) throw CallError(expected_but("a list or tuple of values", arguments[1]));
  if (type.is(TypeKind::list)) return Type::map(type.element());
  if (!keys.is_wholly_known() || arguments[1].is_known()) return Type::dynamic();
  check_zipmap_keys(keys, type.elements().size());
  std::map<std::string_view, Type> types;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    types[keys.elements()[i].as_string()] = type.elements()[i];
  }
  return object_type_of(types);
}

Value run_zipmap(const Call& call) {
  const Value& keys = call[0];
  const Value& values = call[1];
  if (!keys.is_wholly_known()) {
    return Value::unknown(call.result_type).marked(keys.marks() | values.marks());
  }
  check_zipmap_keys(keys, values.size());
  std::vector<Value::Entry> entries;
  entries.reserve(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    entries.emplace_back(keys.elements()[i].as_string(), values.elements()[i]);
  }
  return keyed_like(call.result_type, std::move(entries))
      .marked(keys.deep_marks() | values.marks());
}

}  // namespace

Family map_functions() {
  Family family{"Maps"};
  const Type any = Type::dynamic();
  const Type strings = Type::list(Type::string());
  family.add("keys", "The keys of a map or object, sorted.")
      .takes_any("inputMap", Allow::unknown | Allow::marks)
      .typed_by(keys_type)
      .gives(any, run_keys);
  family.add("lookup", "The element at `key`, or `default` if there is no such key.")
      .takes_any("inputMap", Allow::marks)
      .takes_string("key", Allow::marks)
      .takes_more("default", any, Allow::anything)
      .typed_by(lookup_type)
      .may_give_null()
      .gives(any, run_lookup);
  family
      .add("merge", "Combines maps and objects at the top level. The last of a repeated key wins.")
      .takes_more("maps", any, Allow::null | Allow::untyped | Allow::marks)
      .typed_by(merge_type)
      .gives(any, run_merge);
  family.add("transpose", "Maps each string in the lists to the keys of the lists that hold it.")
      .takes("values", Type::map(strings))
      .gives(Type::map(strings), run_transpose);
  family.add("values", "The elements of a map or object, in the order of their keys.")
      .takes_any("mapping", Allow::marks)
      .typed_by(values_type)
      .gives(any, run_values);
  family.add("zipmap", "Pairs each key with the value at the same index.")
      .takes("keys", strings, Allow::marks)
      .takes_any("values", Allow::marks)
      .typed_by(zipmap_type)
      .gives(any, run_zipmap);
  return family;
}

}  // namespace loam::functions
