#include "schema/schema.h"

#include <algorithm>

#include "schema/members.h"

namespace loam::schema {
namespace {

template <typename Named>
const Named* find_named(const std::vector<Named>& sorted, std::string_view name) {
  const auto found = std::ranges::lower_bound(sorted, name, std::less<>(), &Named::name);
  return found != sorted.end() && found->name == name ? &*found : nullptr;
}

/// Blocks whose types may differ make a tuple or an object, of a type that only they decide.
Type type_of_blocks(const NestedBlock& nested) {
  const bool may_differ = nested.block->type.contains_dynamic() &&
                          (nested.nesting == Nesting::list || nested.nesting == Nesting::map);
  return may_differ ? Type::dynamic() : nest(nested.nesting, nested.block->type);
}

}  // namespace

const Attribute* Block::find_attribute(std::string_view name) const {
  return find_named(attributes, name);
}

const NestedBlock* Block::find_block(std::string_view name) const {
  return find_named(blocks, name);
}

Value Block::empty_value() const {
  std::vector<Value> values;
  values.reserve(type.attributes().size());
  for (const Member& member : members_of(*this)) {
    values.push_back(member.attribute != nullptr ? Value::null(member.type) : no_blocks(member));
  }
  return Value::object(type, std::move(values));
}

BlockPtr make_block(std::vector<Attribute> attributes, std::vector<NestedBlock> blocks,
                    Documentation documentation) {
  auto block = std::make_shared<Block>(
      Block{std::move(attributes), std::move(blocks), std::move(documentation)});
  std::ranges::sort(block->attributes, {}, &Attribute::name);
  std::ranges::sort(block->blocks, {}, &NestedBlock::name);
  const auto note_secrets = [&](bool sensitive, bool write_only) {
    block->has_sensitive = block->has_sensitive || sensitive;
    block->has_write_only = block->has_write_only || write_only;
  };
  std::vector<TypeAttribute> types;
  types.reserve(block->attributes.size() + block->blocks.size());
  for (Attribute& attribute : block->attributes) {
    if (attribute.nested) {
      attribute.type = nest(attribute.nesting, attribute.nested->type);
      note_secrets(attribute.nested->has_sensitive, attribute.nested->has_write_only);
    }
    note_secrets(attribute.sensitive, attribute.write_only);
    types.push_back({attribute.name, attribute.type.without_optionals()});
  }
  for (const NestedBlock& nested : block->blocks) {
    note_secrets(nested.block->has_sensitive, nested.block->has_write_only);
    types.push_back({nested.name, type_of_blocks(nested)});
  }
  block->type = Type::object(std::move(types));
  return block;
}

}  // namespace loam::schema
