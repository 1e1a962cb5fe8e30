#include "schema/change_rules.h"
#include "schema/members.h"

namespace loam::schema {
namespace {

/// Stands for an unknown number of blocks: one, in which every attribute is unknown.
Value placeholder_blocks(const Member& member) {
  if (member.nesting == Nesting::map) return no_blocks(member);
  std::vector<Value> values;
  for (const Member& inner : members_of(*member.nested)) {
    values.push_back(inner.attribute != nullptr ? Value::unknown(inner.type)
                                                : placeholder_blocks(inner));
  }
  Value object = Value::object(member.nested->type, std::move(values));
  return member.is_single() ? object : no_blocks(member).with_elements({object});
}

}  // namespace

Value normalize_legacy(const Block& block, const Value& value) {
  if (value.is_null()) return Value::null(block.type);
  if (block.blocks.empty()) return value;
  return map_members(block, value, [](const Member& member, const Value& part) {
    // The old SDK has neither dynamic types nor maps of blocks.
    if (member.attribute != nullptr || member.type.contains_dynamic() ||
        member.nesting == Nesting::map) {
      return part;
    }
    if (!part.is_present()) return part.is_null() ? no_blocks(member) : placeholder_blocks(member);
    return map_objects(member, part, [&](const Value& object) {
      return normalize_legacy(*member.nested, object);
    });
  });
}

}  // namespace loam::schema
