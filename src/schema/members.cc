#include "schema/members.h"

namespace loam::schema {

Value Member::in(const Value& object) const {
  if (const Value* value = object.find(name)) return *value;
  return object.is_known() ? Value::null(type) : Value::unknown(type);
}

std::vector<Member> members_of(const Block& block) {
  std::vector<Member> members;
  members.reserve(block.attributes.size() + block.blocks.size());
  auto next = block.blocks.begin();
  const auto add_block = [&] {
    members.push_back(
        {next->name, block.type.member(members.size()), nullptr, next->block.get(), next->nesting});
    ++next;
  };
  for (const Attribute& attribute : block.attributes) {
    while (next != block.blocks.end() && next->name < attribute.name) add_block();
    members.push_back(
        {attribute.name, attribute.type, &attribute, attribute.nested.get(), attribute.nesting});
  }
  while (next != block.blocks.end()) add_block();
  return members;
}

Type nest(Nesting nesting, Type object) {
  switch (nesting) {
    case Nesting::list: return Type::list(object);
    case Nesting::set: return Type::set(object);
    case Nesting::map: return Type::map(object);
    default: return object;
  }
}

Value no_blocks(const Member& member) {
  const Type element = member.nested->type;
  switch (member.nesting) {
    case Nesting::single: return Value::null(element);
    case Nesting::group: return member.nested->empty_value();
    case Nesting::set: return Value::set(element, {});
    case Nesting::list:
      return member.type.is_dynamic() ? Value::tuple({}) : Value::list(element, {});
    case Nesting::map: break;
  }
  return member.type.is_dynamic() ? Value::object({}) : Value::map(element, {});
}

const Value* counterpart(const Value& container, std::size_t index, const Value& other) {
  if (container.type().is_keyed()) return other.find(container.key(index));
  return index < other.size() ? &other.elements()[index] : nullptr;
}

Value map_objects(const Member& member, const Value& value,
                  const std::function<Value(const Value&)>& change) {
  if (member.is_single()) return change(value);
  std::vector<Value> objects;
  objects.reserve(value.size());
  bool changed = false;
  for (const Value& object : value.elements()) {
    changed = !objects.emplace_back(change(object)).is_identical(object) || changed;
  }
  return changed ? value.with_elements(std::move(objects)) : value;
}

Value map_members(const Block& block, const Value& object,
                  const std::function<Value(const Member&, const Value&)>& change) {
  if (!object.is_present()) return object;
  const std::vector<Member> members = members_of(block);
  std::vector<Value> values;
  values.reserve(members.size());
  bool changed = false;
  for (const Member& member : members) {
    const Value old = member.in(object);
    changed = !values.emplace_back(change(member, old)).is_identical(old) || changed;
  }
  return changed ? Value::object(block.type, std::move(values)).marked(object.marks()) : object;
}

bool same_unrefined(const Value& a, const Value& b) {
  if (a.is_wholly_known() || b.is_wholly_known()) return a == b;
  if (a.type() != b.type() || a.is_known() != b.is_known() || a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a.key(i) != b.key(i) || !same_unrefined(a.elements()[i], b.elements()[i])) return false;
  }
  return true;
}

}  // namespace loam::schema
