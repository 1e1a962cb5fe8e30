#include "render/json/expressions.h"

#include <algorithm>

#include "address/reference.h"
#include "render/json/parts.h"
#include "schema/decoder.h"

namespace loam::render {
namespace {

/// Adds the whole traversal and each shorter one, down to the thing that it names.
void add_references(std::vector<std::string>& references, const hcl::Traversal& traversal) {
  Diagnostics ignored;
  const auto reference = address::read_reference(traversal, ignored);
  if (!reference) return;
  std::vector<std::string> texts;
  std::string text;
  for (std::size_t i = traversal.root() == "resource" ? 1 : 0; i < traversal.steps.size(); ++i) {
    text += path_text({traversal.steps[i].step});
    // An output is listed with the instance of the call that it belongs to, but not the whole call.
    const bool is_call_of_instance =
        i + 1 == reference->steps && !reference->output.empty() && !reference->key.is_none();
    if (i + 1 >= reference->steps && !is_call_of_instance) texts.push_back(text.substr(1));
  }
  references.insert(references.end(), texts.rbegin(), texts.rend());
}

std::string described(const Value& value, const Diagnostics& problems, const hcl::Uses& uses) {
  JsonWriter out;
  out.begin_object();
  if (!problems.has_errors() && value.is_wholly_known()) {
    write_known(out.key("constant_value"), value);
  }
  std::vector<std::string> references;
  for (const hcl::Traversal* traversal : uses.traversals) add_references(references, *traversal);
  for (const hcl::FunctionUse& function : uses.functions) {
    if (function.name.starts_with("provider::")) references.push_back(function.name);
  }
  write_unless_empty(out, "references", references);
  return out.end_object().take();
}

/// Old providers let a list of objects be written as blocks, which then count as one expression.
bool may_be_blocks(const schema::Attribute& attribute) {
  const Type type = attribute.type;
  return !attribute.nested && (type.is(TypeKind::list) || type.is(TypeKind::set)) &&
         type.element().is(TypeKind::object);
}

std::string blocks_as_expression(const hcl::Body& body, const schema::Attribute& attribute) {
  Diagnostics about_other_arguments;
  const schema::Decoder decoder(body, schema::make_block({attribute}), about_other_arguments);
  Diagnostics problems;
  const Value value = decoder.evaluate(hcl::Scope{}, problems).get(attribute.name);
  return described(value, problems, decoder.uses());
}

hcl::Content content_of(const hcl::Body& body, const schema::Block& block) {
  hcl::BodyRules rules;
  for (const schema::Attribute& attribute : block.attributes) {
    rules.attributes.push_back({attribute.name});
    if (may_be_blocks(attribute)) rules.blocks.push_back({attribute.name});
  }
  for (const schema::NestedBlock& nested : block.blocks) {
    rules.blocks.push_back({nested.name});
    if (nested.nesting == schema::Nesting::map) rules.blocks.back().labels = {"key"};
  }
  Diagnostics ignored;
  return body.partial_content(rules, ignored);
}

bool has_block(const hcl::Content& content, const std::string& type) {
  return std::ranges::find(content.blocks, type, &hcl::Block::type) != content.blocks.end();
}

void write_nested_blocks(JsonWriter& out, const hcl::Content& content,
                         const schema::NestedBlock& nested) {
  const bool keyed = nested.nesting == schema::Nesting::map;
  const bool listed =
      nested.nesting == schema::Nesting::list || nested.nesting == schema::Nesting::set;
  if (keyed) out.begin_object();
  if (listed) out.begin_array();
  for (const hcl::Block& block : content.blocks) {
    if (block.type != nested.name) continue;
    if (keyed) out.key(block.labels.front());
    out.raw(body_json(*block.body, *nested.block));
    if (!keyed && !listed) break;
  }
  if (keyed) out.end_object();
  if (listed) out.end_array();
}

}  // namespace

std::string expression_json(const hcl::Expression& expression) {
  Diagnostics problems;
  const Value value = hcl::evaluate_constant(expression, problems);
  hcl::Uses uses;
  hcl::collect_uses(expression, uses);
  return described(value, problems, uses);
}

std::string body_json(const hcl::Body& body, const schema::Block& block) {
  const hcl::Content content = content_of(body, block);
  JsonWriter out;
  out.begin_object();
  for (const schema::Attribute& attribute : block.attributes) {
    if (const hcl::Attribute* written = content.find(attribute.name)) {
      out.key(attribute.name).raw(expression_json(*written->expression));
    } else if (has_block(content, attribute.name)) {
      out.key(attribute.name).raw(blocks_as_expression(body, attribute));
    }
  }
  for (const schema::NestedBlock& nested : block.blocks) {
    if (has_block(content, nested.name)) write_nested_blocks(out.key(nested.name), content, nested);
  }
  return out.end_object().take();
}

void write_unless_blank(JsonWriter& out, std::string_view key, std::string_view json) {
  if (json != "{}") out.key(key).raw(json);
}

}  // namespace loam::render
