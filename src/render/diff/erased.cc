#include "render/diff/erased.h"

#include <algorithm>
#include <unordered_map>

#include "value/compare.h"

namespace loam::render {
namespace {

// A written number is held as a string that starts with a byte which UTF-8 never uses.
constexpr char written_number_tag = '\xff';

std::size_t next_known(const Value& object, std::size_t index) {
  while (index < object.size() && !object.elements()[index].is_known()) ++index;
  return index;
}

bool members_look_alike(const Value& a, const Value& b) {
  std::size_t i = next_known(a, 0);
  std::size_t j = next_known(b, 0);
  for (; i < a.size() && j < b.size(); i = next_known(a, i + 1), j = next_known(b, j + 1)) {
    if (a.key(i) != b.key(j) || !look_alike(a.elements()[i], b.elements()[j])) return false;
  }
  return i == a.size() && j == b.size();
}

std::size_t hash_of_look(const Value& value) {
  constexpr std::size_t prime = 1'099'511'628'211;
  if (!value.is_present()) return 0;
  if (value.type().is_primitive()) return hash_value(value);
  const bool keyed = value.type().is_keyed();
  std::size_t hash = keyed ? 1 : 2;
  for (std::size_t i = 0; i < value.size(); ++i) {
    const Value& member = value.elements()[i];
    if (keyed && !member.is_known()) continue;
    if (keyed) hash = (hash ^ std::hash<std::string_view>{}(value.key(i))) * prime;
    hash = (hash ^ hash_of_look(member)) * prime;
  }
  return hash;
}

template <typename Item, typename Numbers>
Numbered number_items(std::span<const Item> before, std::span<const Item> after, Numbers numbers) {
  Numbered result;
  const auto number_of = [&](const Item& item) {
    return numbers.try_emplace(item, numbers.size()).first->second;
  };
  for (const Item& item : before) result.before.push_back(number_of(item));
  for (const Item& item : after) result.after.push_back(number_of(item));
  result.kinds = numbers.size();
  return result;
}

}  // namespace

bool look_alike(const Value& a, const Value& b) {
  if (!a.is_present() || !b.is_present()) return a.is_present() == b.is_present();
  if (a.type().is_keyed()) return b.type().is_keyed() && members_look_alike(a, b);
  if (a.type().is_sequence()) {
    return b.type().is_sequence() && std::ranges::equal(a.elements(), b.elements(), look_alike);
  }
  return known_equal(a, b);
}

TypeKind erased_kind(const Value& value) {
  if (!value.is_present()) return TypeKind::dynamic;
  if (value.type().is_keyed()) return TypeKind::object;
  if (value.type().is_sequence()) return TypeKind::list;
  return written_number(value).empty() ? value.kind() : TypeKind::number;
}

Value value_as_written(const Json& json) {
  switch (json.kind()) {
    case JsonKind::null: return {};
    case JsonKind::boolean: return Value::boolean(json.is_true());
    case JsonKind::number: return Value::string(written_number_tag + std::string(json.text()));
    case JsonKind::string: return Value::string(std::string(json.text()));
    case JsonKind::array: {
      std::vector<Value> elements;
      for (const Json& item : json.children()) elements.push_back(value_as_written(item));
      return Value::tuple(std::move(elements));
    }
    case JsonKind::object: break;
  }
  std::vector<Value::Entry> entries;
  for (const Json& item : json.children()) entries.emplace_back(item.key(), value_as_written(item));
  return Value::object(std::move(entries));
}

std::string_view written_number(const Value& value) {
  const std::string_view text = value.as_string();
  return text.starts_with(written_number_tag) ? text.substr(1) : std::string_view();
}

Numbered number_by_look(std::span<const Value> before, std::span<const Value> after) {
  using Numbers =
      std::unordered_map<Value, std::size_t, decltype(&hash_of_look), decltype(&look_alike)>;
  return number_items(before, after, Numbers(before.size(), hash_of_look, look_alike));
}

Numbered number_lines(std::span<const std::string_view> before,
                      std::span<const std::string_view> after) {
  return number_items(before, after, std::unordered_map<std::string_view, std::size_t>{});
}

}  // namespace loam::render
