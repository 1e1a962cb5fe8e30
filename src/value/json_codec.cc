#include "value/json_codec.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

#include "base/unicode.h"
#include "value/convert.h"
#include "value/decoding.h"

namespace loam {
namespace {

/// In the order of `TypeKind`.
constexpr std::array<std::string_view, 9> json_type_names = {
    "dynamic", "bool", "number", "string", "list", "set", "map", "tuple", "object"};

Type read_json_type(const Json& json);

Type read_json_object_type(std::span<const Json> parts) {
  std::map<std::string, TypeAttribute> by_name;
  for (const Json& member : parts[1].children()) {
    const std::string name = to_nfc(std::string(member.key()));
    by_name[name] = {name, read_json_type(member)};
  }
  for (const Json& name : parts.size() > 2 ? parts[2].children() : std::span<const Json>()) {
    const auto found = by_name.find(to_nfc(std::string(name.text())));
    if (found == by_name.end()) refuse_encoding("an optional attribute is not declared");
    found->second.optional = true;
  }
  std::vector<TypeAttribute> attributes;
  attributes.reserve(by_name.size());
  for (auto& [name, attribute] : by_name) attributes.push_back(std::move(attribute));
  return Type::object(std::move(attributes));
}

Type read_json_type(const Json& json) {
  if (json.kind() == JsonKind::string) {
    for (const Type type : {Type::string(), Type::number(), Type::boolean(), Type::dynamic()}) {
      if (json.text() == json_type_names[static_cast<std::size_t>(type.kind())]) return type;
    }
  }
  const auto parts = json.children();
  if (json.kind() == JsonKind::array && parts.size() >= 2) {
    const std::string_view name = parts[0].text();
    if (name == "object" && parts[1].kind() == JsonKind::object && parts.size() <= 3) {
      return read_json_object_type(parts);
    }
    if (name == "tuple" && parts[1].kind() == JsonKind::array && parts.size() == 2) {
      std::vector<Type> elements;
      for (const Json& element : parts[1].children()) elements.push_back(read_json_type(element));
      return Type::tuple(std::move(elements));
    }
    for (const TypeKind kind : {TypeKind::list, TypeKind::set, TypeKind::map}) {
      if (name == json_type_names[static_cast<std::size_t>(kind)] && parts.size() == 2) {
        return Type::collection(kind, read_json_type(parts[1]));
      }
    }
  }
  refuse_encoding("invalid type description");
}

void write_json_number(JsonWriter& out, const Number& number) {
  if (number.is_infinite()) throw std::domain_error("an infinite number cannot be written as JSON");
  out.token(number.text());
}

/// The part of a constraint that governs a member, even if the value only converts to it.
Type json_member_type(const Value& container, Type type, std::size_t index) {
  if (type == container.type() || !type.is(TypeKind::object)) return type.member(index);
  const TypeAttribute* attribute = type.find_attribute(container.key(index));
  return attribute != nullptr ? attribute->type : container.elements()[index].type();
}

Value read_json_number(std::string_view text) {
  auto number = Number::parse(text);
  if (!number) refuse_encoding("a number is required");
  return Value::number(*std::move(number));
}

Value read_json_value(const Json& json, Type type);

/// Older states hold numbers and bools as strings, and the other way round.
Value read_json_primitive(const Json& json, Type type) {
  const bool scalar = json.kind() != JsonKind::array && json.kind() != JsonKind::object;
  if (scalar && type.is(TypeKind::string)) return Value::string(std::string(json.text()));
  if (type.is(TypeKind::number)) return read_json_number(json.text());
  if (json.kind() == JsonKind::boolean) return Value::boolean(json.is_true());
  if (json.kind() == JsonKind::string) {
    if (auto truth = convert(Value::string(std::string(json.text())), type)) return *truth;
  }
  refuse_encoding(fmt::format("a {} is required", type.friendly_name()));
}

Value read_json_sequence(const Json& json, Type type) {
  std::vector<Value> members;
  members.reserve(json.children().size());
  for (const Json& item : json.children()) {
    const std::size_t index = members.size();
    members.push_back(decode_member([&] { return step_to_index(index); },
                                    [&] { return read_json_value(item, type.member(index)); }));
  }
  return decoded_sequence(type, std::move(members));
}

Value read_json_keyed(const Json& json, Type type) {
  const auto read = [&](const Json& member, Type member_type) {
    return decode_member([&] { return step_to_key(type, member.key()); },
                         [&] { return read_json_value(member, member_type); });
  };
  if (type.is(TypeKind::map)) {
    std::vector<Value::Entry> entries;
    entries.reserve(json.children().size());
    for (const Json& member : json.children()) {
      entries.emplace_back(member.key(), read(member, type.element()));
    }
    return decoded_map(type, std::move(entries));
  }
  std::vector<Value> members(type.attributes().size());
  for (std::size_t i = 0; i < members.size(); ++i) members[i] = Value::null(type.member(i));
  std::size_t next = 0;
  for (const Json& member : json.children()) {
    const std::size_t index = attribute_index(type, member.key(), next);
    members[index] = read(member, type.member(index));
    next = index + 1;
  }
  return Value::object(type, std::move(members));
}

Value read_json_value(const Json& json, Type type) {
  if (json.is_null()) return Value::null(type);
  if (type.is_primitive()) return read_json_primitive(json, type);
  if (type.is_dynamic()) {
    if (json.find("type") == nullptr || json.find("value") == nullptr) {
      refuse_encoding(R"(an object with "type" and "value" is required)");
    }
    return read_json_value(json["value"], read_json_type(json["type"]));
  }
  if (json.kind() != (type.is_keyed() ? JsonKind::object : JsonKind::array)) {
    refuse_encoding(fmt::format("{} required", type.friendly_name()));
  }
  return type.is_keyed() ? read_json_keyed(json, type) : read_json_sequence(json, type);
}

Value read_implied_json(const Json& json) {
  switch (json.kind()) {
    case JsonKind::null: return {};
    case JsonKind::boolean: return Value::boolean(json.is_true());
    case JsonKind::number: return read_json_number(json.text());
    case JsonKind::string: return Value::string(std::string(json.text()));
    case JsonKind::array: {
      std::vector<Value> members;
      members.reserve(json.children().size());
      for (const Json& item : json.children()) members.push_back(read_implied_json(item));
      return Value::tuple(std::move(members));
    }
    case JsonKind::object: break;
  }
  std::vector<Value::Entry> entries;
  entries.reserve(json.children().size());
  for (const Json& member : json.children()) {
    entries.emplace_back(member.key(), read_implied_json(member));
  }
  std::vector<Type> types(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) types[i] = entries[i].second.type();
  Value object = Value::object(std::move(entries));
  for (std::size_t i = 0; i < types.size() && object.size() < types.size(); ++i) {
    const Value* last = object.find(json.children()[i].key());
    if (last != nullptr && last->type() != types[i]) {
      refuse_encoding("an object repeats a key, with values of different types");
    }
  }
  return object;
}

}  // namespace

void write_type(JsonWriter& out, Type type) {
  const std::string_view name = json_type_names[static_cast<std::size_t>(type.kind())];
  if (type.is_primitive() || type.is_dynamic()) {
    out.string(name);
    return;
  }
  out.begin_array().string(name);
  if (type.is_collection()) {
    write_type(out, type.element());
  } else if (type.is(TypeKind::tuple)) {
    out.begin_array();
    for (const Type element : type.elements()) write_type(out, element);
    out.end_array();
  } else {
    out.begin_object();
    for (const auto& attribute : type.attributes())
      write_type(out.key(attribute.name), attribute.type);
    out.end_object();
  }
  if (std::ranges::any_of(type.attributes(), &TypeAttribute::optional)) {
    out.begin_array();
    for (const TypeAttribute& attribute : type.attributes()) {
      if (attribute.optional) out.string(attribute.name);
    }
    out.end_array();
  }
  out.end_array();
}

std::string type_to_json(Type type) {
  JsonWriter out;
  write_type(out, type);
  return out.take();
}

Expected<Type> type_from_json(const Json& json) {
  Type type;
  const auto outcome = run_decoder([&] {
    type = read_json_type(json);
    return Value();
  });
  if (!outcome) return Failure{outcome.error().message};
  return type;
}

void write_value(JsonWriter& out, const Value& value, Type type) {
  if (type.is_dynamic() && !value.type().is_dynamic()) {
    write_value(out.begin_object().key("value"), value, value.type());
    write_type(out.key("type"), value.type());
    out.end_object();
  } else if (!value.is_present()) {
    out.null();
  } else if (value.is(TypeKind::string)) {
    out.string(value.as_string());
  } else if (value.is(TypeKind::boolean)) {
    out.boolean(value.is_true());
  } else if (value.is(TypeKind::number)) {
    write_json_number(out, value.as_number());
  } else {
    const bool keyed = value.type().is_keyed();
    keyed ? out.begin_object() : out.begin_array();
    const auto members = value.elements();
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (keyed) out.key(value.key(i));
      write_value(out, members[i], json_member_type(value, type, i));
    }
    keyed ? out.end_object() : out.end_array();
  }
}

std::string value_to_json(const Value& value, Type type) {
  JsonWriter out;
  write_value(out, value, type);
  return out.take();
}

ValueResult value_from_json(const Json& json, Type type) {
  return run_decoder([&] { return read_json_value(json, type); });
}

ValueResult value_from_json(std::string_view text, Type type) {
  const auto document = JsonDocument::parse(text);
  if (!document) return ValueError{{}, "invalid JSON: " + document.error().message};
  return value_from_json(document->root(), type);
}

ValueResult implied_value_from_json(const Json& json) {
  return run_decoder([&] { return read_implied_json(json); });
}

}  // namespace loam
