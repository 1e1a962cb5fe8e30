#include <algorithm>

#include "schema/bound.h"

namespace loam::schema {
namespace {

bool may_be_blocks(const Attribute& attribute) {
  return !attribute.nested && !attribute.type.is(TypeKind::map) &&
         attribute.type.element().is(TypeKind::object);
}

/// Whether the schema has nothing that the old SDK cannot express.
bool could_be_legacy(const Block& block) {
  const auto modern = [](const Attribute& attribute) {
    const Type type = attribute.type;
    return attribute.nested || type.is(TypeKind::object) || type.is(TypeKind::tuple) ||
           (type.is(TypeKind::map) && type.element().is(TypeKind::object));
  };
  return std::ranges::none_of(block.attributes, modern) &&
         std::ranges::all_of(block.blocks, [](const NestedBlock& nested) {
           return could_be_legacy(*nested.block);
         });
}

bool is_written_as_block(const hcl::Body& body, std::string_view name) {
  Diagnostics ignored;  // Reading the body in earnest reports them.
  // JSON can be read either way, and then it is an attribute.
  if (!body.partial_content({.attributes = {{name}}}, ignored).attributes.empty()) return false;
  const hcl::Content content =
      body.partial_content({.blocks = {{name}, {"dynamic", {"type"}}}}, ignored);
  return std::ranges::any_of(content.blocks, [&](const hcl::Block& written) {
    return written.type == name || written.labels[0] == name;
  });
}

}  // namespace

std::vector<NestedBlock> attributes_as_blocks(const hcl::Body& body, const Block& block) {
  std::vector<NestedBlock> found;
  for (const Attribute& attribute : block.attributes) {
    if (!may_be_blocks(attribute) || !is_written_as_block(body, attribute.name)) continue;
    std::vector<Attribute> fields;
    for (const TypeAttribute& field : attribute.type.element().attributes()) {
      fields.push_back({.name = field.name, .type = field.type, .optional = true});
    }
    const Nesting nesting = attribute.type.is(TypeKind::set) ? Nesting::set : Nesting::list;
    found.push_back({attribute.name, nesting, make_block(std::move(fields))});
  }
  if (!found.empty() && !could_be_legacy(block)) found.clear();
  return found;
}

}  // namespace loam::schema
