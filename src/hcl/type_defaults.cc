#include "hcl/type_defaults.h"

#include "hcl/eval/unknowns.h"

namespace loam::hcl {
namespace {

Value fill_member(const TypeDefaults& defaults, std::string_view key, const Value& member) {
  if (defaults.of_each) return defaults.of_each->fill(member);
  const auto found = defaults.of_member.find(key);
  return found == defaults.of_member.end() ? member : found->second->fill(member);
}

Value fill_sequence(const TypeDefaults& defaults, const Value& value) {
  std::vector<Value> elements;
  elements.reserve(value.size());
  for (const Value& element : value.elements()) {
    elements.push_back(fill_member(defaults, std::to_string(elements.size()), element));
  }
  if (value.is(TypeKind::tuple) || !share_type(elements)) return Value::tuple(std::move(elements));
  const auto collection = value.is(TypeKind::set) ? Value::set : Value::list;
  return collection(value.type().element(), std::move(elements));
}

Value fill_keyed(const TypeDefaults& defaults, const Value& value) {
  std::vector<Value::Entry> entries(defaults.values.begin(), defaults.values.end());
  for (std::size_t i = 0; i < value.size(); ++i) {
    Value member = fill_member(defaults, value.key(i), value.elements()[i]);
    if (const auto fallback = defaults.values.find(value.key(i));
        fallback != defaults.values.end()) {
      if (member.is_null()) continue;
      // If it turns out null, the default will take its place.
      if (!fallback->second.is_null()) member = known_not_null(member);
    }
    entries.emplace_back(value.key(i), std::move(member));
  }
  return Value::object(std::move(entries));
}

}  // namespace

Value TypeDefaults::fill(const Value& value) const {
  if (!value.is_present() || value.type().is_primitive()) return value;
  if (value.size() == 0 && values.empty()) return value;
  const auto fill_parts = value.type().is_keyed() ? fill_keyed : fill_sequence;
  return fill_parts(*this, value).marked(value.marks());
}

}  // namespace loam::hcl
