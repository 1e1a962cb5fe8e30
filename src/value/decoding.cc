#include "value/decoding.h"

#include <fmt/core.h>

#include <stdexcept>

#include "base/strings.h"

namespace loam {

void refuse_encoding(std::string message) { throw ValueError{{}, std::move(message)}; }

ValueResult run_decoder(const std::function<Value()>& read) {
  try {
    return read();
  } catch (ValueError& error) {
    return std::move(error);
  } catch (const std::length_error& too_deep) {
    return ValueError{{}, too_deep.what()};
  }
}

PathStep step_to_index(std::size_t index) {
  return PathStep::index(Value::integer(static_cast<std::int64_t>(index)));
}

PathStep step_to_key(Type container, std::string_view key) {
  return {container.is(TypeKind::object) ? PathStep::Kind::attribute : PathStep::Kind::index,
          Value::string(std::string(key))};
}

std::size_t attribute_index(Type object, std::string_view name, std::size_t expected) {
  const auto attributes = object.attributes();
  if (expected < attributes.size() && attributes[expected].name == name) return expected;
  const TypeAttribute* found = object.find_attribute(name);
  if (found == nullptr) refuse_encoding(fmt::format("unsupported attribute {}", quote(name)));
  return static_cast<std::size_t>(found - attributes.data());
}

Value decoded_sequence(Type type, std::vector<Value> members) {
  if (type.is(TypeKind::tuple)) {
    if (members.size() == type.elements().size()) return Value::tuple(std::move(members));
    refuse_encoding(fmt::format("a tuple of length {} is required", type.elements().size()));
  }
  if (!share_type(members)) refuse_encoding("all elements must have the same type");
  if (type.is(TypeKind::set)) return Value::set(type.element(), std::move(members));
  return Value::list(type.element(), std::move(members));
}

Value decoded_map(Type type, std::vector<Value::Entry> entries) {
  if (type.contains_dynamic()) {
    std::vector<Value> members;
    members.reserve(entries.size());
    for (const auto& [key, member] : entries) members.push_back(member);
    if (!share_type(members)) refuse_encoding("all elements must have the same type");
  }
  return Value::map(type.element(), std::move(entries));
}

}  // namespace loam
