#include "stack/config/section.h"

#include <algorithm>
#include <charconv>

#include "value/json_codec.h"

namespace loam::stack {
namespace {

/// Maps are joined key by key, and lists end to end.
Value merge_deeply(const Value& parent, const Value& child) {
  if (parent.is_null() || child.is_null() || child.type().is_primitive()) return child;
  if (!parent.is_known() || !child.is_known()) {
    return parent.type().is_primitive() ? child : Value::unknown();
  }
  if (parent.type().is_keyed() && child.type().is_keyed()) {
    auto members = members_of(parent);
    for (const auto& [key, member] : members_of(child))
      members[key] = merge_deeply(members[key], member);
    return object_of(members);
  }
  if (!parent.type().is_sequence() || !child.type().is_sequence()) return child;
  std::vector<Value> elements(parent.elements().begin(), parent.elements().end());
  elements.insert(elements.end(), child.elements().begin(), child.elements().end());
  return Value::tuple(std::move(elements)).marked(parent.marks() | child.marks());
}

Value merge_by_key(const Value& parent, const Value& child) {
  if (!parent.is_known() || !child.is_known()) return Value::unknown();
  auto members = members_of(child);
  members.merge(members_of(parent));
  return object_of(members);
}

void merge_setting(const std::string& name, Setting& parent, const Setting& child, Merge merge) {
  if (merge == Merge::deep) {
    parent.value = merge_deeply(parent.value, child.value);
  } else {
    parent.value = name == "inputs" ? merge_by_key(parent.value, child.value) : child.value;
  }
  parent.range = child.range;
  for (const auto& [key, places] : child.origins) {
    std::vector<Range>& known = parent.origins[key];
    if (merge != Merge::deep) known.clear();
    known.insert(known.end(), places.begin(), places.end());
  }
}

/// How two blocks of one type and label are joined. With `none`, the child's replaces the other.
Merge merge_of_block(std::string_view type, Merge of_file) {
  if (type == "dependencies") return Merge::deep;
  if (type == "terraform" || type == "errors") return of_file;
  const bool can_join =
      type == "dependency" || type == "feature" || type == "retry" || type == "ignore";
  return can_join && of_file == Merge::deep ? Merge::deep : Merge::none;
}

}  // namespace

std::map<std::string, Value> members_of(const Value& keyed) {
  std::map<std::string, Value> members;
  if (!keyed.type().is_keyed()) return members;
  for (std::size_t i = 0; i < keyed.size(); ++i) {
    members.emplace_hint(members.end(), keyed.key(i), keyed.elements()[i].marked(keyed.marks()));
  }
  return members;
}

Value object_of(const std::map<std::string, Value>& members) {
  return Value::object(std::vector<Value::Entry>(members.begin(), members.end()));
}

Value Section::value(std::string_view name) const {
  const auto found = settings.find(name);
  return found == settings.end() ? Value() : found->second.value;
}

std::string Section::text(std::string_view name, std::string_view otherwise) const {
  const Value given = value(name);
  return std::string(given.is_null() ? otherwise : given.as_string());
}

bool Section::is_on(std::string_view name, bool otherwise) const {
  return has(name) ? value(name).is_true() : otherwise;
}

std::int64_t Section::count(std::string_view name) const {
  const std::string digits = value_to_json(value(name), Type::number());
  std::int64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

std::vector<std::string> Section::texts(std::string_view name) const {
  const Value list = value(name);
  std::vector<std::string> items;
  for (const Value& item : list.elements()) items.emplace_back(item.as_string());
  return items;
}

bool Section::lists(std::string_view name, std::string_view item) const {
  return std::ranges::count(texts(name), item) != 0;
}

Range Section::range_of(std::string_view name) const {
  const auto found = settings.find(name);
  return found == settings.end() ? range : found->second.range;
}

const Section* Section::find(std::string_view kind, std::string_view name) const {
  const auto found = std::ranges::find_if(
      sections, [&](const Section& each) { return each.type == kind && each.label == name; });
  return found == sections.end() ? nullptr : &*found;
}

const Section& Section::only(std::string_view kind) const {
  static const Section empty;
  const Section* found = find(kind);
  return found == nullptr ? empty : *found;
}

std::vector<const Section*> Section::all(std::string_view kind) const {
  std::vector<const Section*> found;
  for (const Section& each : sections) {
    if (each.type == kind) found.push_back(&each);
  }
  return found;
}

Value Section::as_value() const {
  std::map<std::string, Value> members;
  std::map<std::string, std::map<std::string, Value>> labelled;
  for (const auto& [name, setting] : settings) members[name] = setting.value;
  for (const Section& each : sections) {
    (each.label.empty() ? members[each.type] : labelled[each.type][each.label]) = each.as_value();
  }
  for (const auto& [kind, by_label] : labelled) members[kind] = object_of(by_label);
  return object_of(members);
}

Section merge_sections(Section parent, const Section& child, Merge merge) {
  if (merge == Merge::none) return child;
  parent.range = child.range;
  for (const auto& [name, setting] : child.settings) {
    const auto [place, is_new] = parent.settings.emplace(name, setting);
    if (!is_new) merge_setting(name, place->second, setting, merge);
  }
  for (const Section& block : child.sections) {
    const auto twin = std::ranges::find(parent.sections, block.title(), &Section::title);
    if (twin == parent.sections.end()) {
      parent.sections.push_back(block);
    } else {
      *twin = merge_sections(std::move(*twin), block, merge_of_block(block.type, merge));
    }
  }
  return parent;
}

}  // namespace loam::stack
