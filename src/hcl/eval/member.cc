#include "hcl/eval/member.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "value/convert.h"

namespace loam::hcl {
namespace {

std::optional<Value> by_name(const Value& container, std::string_view name) {
  if (container.is_known()) {
    const Value* found = container.find(name);
    return found != nullptr ? std::optional(found->marked(container.marks())) : std::nullopt;
  }
  Type type = container.type();
  if (type.is(TypeKind::object)) {
    const TypeAttribute* attribute = type.find_attribute(name);
    if (attribute == nullptr) return std::nullopt;
    type = attribute->type;
  } else if (type.is(TypeKind::map)) {
    type = type.element();
  } else if (!type.is_dynamic()) {
    return std::nullopt;
  }
  return Value::unknown(type).marked(container.marks());
}

std::optional<Value> by_position(const Value& container, const Number& key) {
  const std::optional<std::int64_t> position = key.to_int64();
  if (!position || *position < 0) return std::nullopt;
  const auto index = static_cast<std::size_t>(*position);
  if (container.is_known()) {
    return index < container.size() ? std::optional(container.at(index)) : std::nullopt;
  }
  const std::span<const Type> types = container.type().elements();
  if (index >= types.size()) return std::nullopt;
  return Value::unknown(types[index]).marked(container.marks());
}

Type key_type(const Value& container) {
  return container.type().is_keyed() ? Type::string() : Type::number();
}

std::optional<Value> by_key(const Value& container, const Value& given) {
  const Type type = container.type();
  if (given.is_null()) return std::nullopt;
  if (type.is_dynamic() || given.type().is_dynamic()) {
    return Value::unknown().marked(container.marks());
  }
  if (type.is_primitive() || type.is(TypeKind::set)) return std::nullopt;
  const ValueResult key = convert(given, key_type(container));
  if (!key) return std::nullopt;
  if (!key->is_known() || (!container.is_known() && !type.is(TypeKind::tuple))) {
    return Value::unknown(type.element()).marked(container.marks());
  }
  // The marks of a key into an object are dropped, as OpenTofu drops them.
  if (type.is(TypeKind::object)) return by_name(container, key->as_string());
  const std::optional<Value> found = type.is(TypeKind::map)
                                         ? by_name(container, key->as_string())
                                         : by_position(container, key->as_number());
  return found ? std::optional(found->marked(key->marks())) : std::nullopt;
}

/// The names in a marked value may be secrets themselves.
std::string suggest_member(const Value& container, std::string_view name,
                           std::string_view otherwise) {
  std::vector<std::string> names;
  if (container.marks() == Marks::none) {
    for (const TypeAttribute& attribute : container.type().attributes()) {
      names.push_back(attribute.name);
    }
    if (container.is(TypeKind::map)) {
      for (std::size_t i = 0; i < container.size(); ++i) names.emplace_back(container.key(i));
    }
  }
  return did_you_mean(name, names, otherwise);
}

constexpr std::string_view optional_key_fix =
    "Check the key. If it may be absent, use lookup or try to give a default.";

void explain_attribute(const Value& container, const Step& step, Diagnostics& diagnostics) {
  const Type type = container.type();
  const std::string name = quote(step.name());
  if (type.is(TypeKind::map)) {
    diagnostics.error("missing-map-element"_code, "Missing map element")
        .at(step.range)
        .because(fmt::format("This map has no key {}.", name))
        .fix(suggest_member(container, step.name(), optional_key_fix));
    return;
  }
  Diagnostic& error =
      diagnostics.error("unsupported-attribute"_code, "Unsupported attribute").at(step.range);
  if (type.is(TypeKind::object)) {
    error.because(fmt::format("This object has no attribute {}.", name))
        .fix(suggest_member(container, step.name(), "Check the name, or use try for a default."));
    return;
  }
  error.because(fmt::format("This is a {}, which has no attributes.", type.friendly_name()))
      .fix(type.is_sequence()
               ? fmt::format("For that attribute of each element, write [*].{}.", step.name())
               : "Remove the dot and the name.");
}

void explain_position(const Value& container, const Value& key, Diagnostic& error) {
  const Number number = key.as_number();
  const std::size_t size =
      container.is_known() ? container.size() : container.type().elements().size();
  if ((container.marks() | key.marks()) != Marks::none) {
    error.because("The collection has no element at this index.").fix("Check the index.");
  } else if (!number.is_integer() || number.sign() < 0) {
    error.because("An index must be a whole number, and not negative.")
        .fix("Round it with floor. To count from the end, subtract from the length.");
  } else if (size == 0) {
    error.because("The collection is empty.")
        .fix("Check its length first, or use one or try to give a default.");
  } else {
    error.because(fmt::format("The index is past the end: the last element is at {}.", size - 1))
        .fix("Indexes start at 0. To wrap around, call element.");
  }
}

void explain_index(const Value& container, const Step& step, Diagnostics& diagnostics) {
  Diagnostic& error = diagnostics.error("invalid-index"_code, "Invalid index").at(step.range);
  const Type type = container.type();
  const ValueResult key = convert(step.step.key, key_type(container));
  if (step.step.key.is_null()) {
    error.because("The key is null.").fix("Give a number or a string.");
  } else if (type.is(TypeKind::set)) {
    error.because("The elements of a set have no indexes.")
        .fix("Go through it with for, or make it a list with tolist or sort.");
  } else if (type.is_primitive()) {
    error.because(fmt::format("This is a {}, which has no elements.", type.friendly_name()))
        .fix("Remove the index.");
  } else if (!key) {
    const std::string wanted = key_type(container).friendly_name();
    error.because(fmt::format("The key into this {} must be a {}.", type.friendly_name(), wanted))
        .fix(fmt::format("Give a {}.", wanted));
  } else if (!type.is_keyed()) {
    explain_position(container, *key, error);
  } else if (key->marks() != Marks::none) {
    error.because("There is no element with this key.").fix(std::string(optional_key_fix));
  } else {
    error.because(fmt::format("There is no element with the key {}.", quote(key->as_string())))
        .fix(suggest_member(container, key->as_string(), optional_key_fix));
  }
}

}  // namespace

std::optional<Value> member(const Value& container, const Step& step, Diagnostics* diagnostics) {
  if (container.is_null()) {
    if (diagnostics == nullptr) return std::nullopt;
    diagnostics
        ->error("member-of-null"_code, step.is_attribute()
                                           ? "Attempt to get attribute from null value"
                                           : "Attempt to index null value")
        .at(step.range)
        .because("The value before this is null, and so has no parts.")
        .fix("Compare it with null first, or use try to give a default.");
    return std::nullopt;
  }
  std::optional<Value> found =
      step.is_attribute() ? by_name(container, step.name()) : by_key(container, step.step.key);
  if (!found && diagnostics != nullptr) {
    (step.is_attribute() ? explain_attribute : explain_index)(container, step, *diagnostics);
  }
  return found;
}

}  // namespace loam::hcl
