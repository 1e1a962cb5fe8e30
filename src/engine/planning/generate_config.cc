#include "engine/planning/generate_config.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "hcl/format.h"
#include "hcl/write.h"
#include "value/json_codec.h"

namespace loam::engine {
namespace {

using schema::Nesting;

bool is_single(Nesting nesting) { return nesting == Nesting::single || nesting == Nesting::group; }

/// The old SDK declares every resource's `id` optional, though nobody may set it.
bool is_worth_writing(const schema::Attribute& attribute, bool top_level) {
  if (top_level && attribute.name == "id" && attribute.computed) return false;
  return attribute.required || (attribute.optional && !attribute.documentation.deprecated);
}

Value argument_value(const schema::Attribute& attribute, const Value& value) {
  // The old SDK stores an empty string where nothing was set.
  const bool unset = attribute.optional && value.is(TypeKind::string) && value.as_string().empty();
  return unset || has(value.deep_marks(), Marks::sensitive) ? Value::null(attribute.type) : value;
}

Value arguments_of(const schema::Block& block, const Value& object, bool top_level);

Value nested_arguments(const schema::Block& block, Nesting nesting, const Value& value) {
  if (!value.is_present() || value.is_sensitive()) return Value::null(value.type());
  if (is_single(nesting)) return arguments_of(block, value, false);
  std::vector<Value> members;
  for (const Value& member : value.elements())
    members.push_back(arguments_of(block, member, false));
  return value.with_elements(std::move(members));
}

Value arguments_of(const schema::Block& block, const Value& object, bool top_level) {
  const Value empty = block.empty_value();
  std::vector<Value> members;
  for (std::size_t index = 0; index < empty.size(); ++index) {
    const Value value = object.get(empty.key(index));
    const schema::Attribute* attribute = block.find_attribute(empty.key(index));
    const schema::NestedBlock* nested = block.find_block(empty.key(index));
    Value argument = empty.elements()[index];
    if (attribute && is_worth_writing(*attribute, top_level)) {
      argument = attribute->nested ? nested_arguments(*attribute->nested, attribute->nesting, value)
                                   : argument_value(*attribute, value);
    } else if (nested && !nested->block->documentation.deprecated && value.is_present()) {
      argument = nested_arguments(*nested->block, nested->nesting, value.unmarked());
    }
    members.push_back(std::move(argument));
  }
  return empty.with_elements(std::move(members));
}

/// A string that holds a JSON document reads better as the structure that encodes to it.
std::string literal_of(const Value& value) {
  const std::string_view text = value.as_string();
  if (text.starts_with('{') || text.starts_with('[')) {
    if (const auto json = JsonDocument::parse(text)) {
      if (const ValueResult decoded = implied_value_from_json(json->root())) {
        return "jsonencode(" + hcl::write_literal(*decoded) + ")";
      }
    }
  }
  return hcl::write_literal(value);
}

void write_body(std::string& out, const schema::Block& block, const Value& object, bool top_level);

void write_nested_attribute(std::string& out, const schema::Attribute& attribute,
                            const Value& value) {
  if (is_single(attribute.nesting)) {
    out += "{\n";
    write_body(out, *attribute.nested, value, false);
    out += "}";
    return;
  }
  const bool keyed = attribute.nesting == Nesting::map;
  out += keyed ? "{\n" : "[\n";
  for (std::size_t index = 0; index < value.size(); ++index) {
    out += keyed ? quote_hcl(value.key(index)) + " = {\n" : "{\n";
    write_body(out, *attribute.nested, value.at(index), false);
    out += keyed ? "}\n" : "},\n";
  }
  out += keyed ? "}" : "]";
}

void write_body(std::string& out, const schema::Block& block, const Value& object, bool top_level) {
  for (const schema::Attribute& attribute : block.attributes) {
    if (!is_worth_writing(attribute, top_level)) continue;
    const Value value = object.get(attribute.name);
    out += attribute.name + " = ";
    if (attribute.nested && value.is_present() && !value.is_sensitive()) {
      write_nested_attribute(out, attribute, value);
    } else if (has(value.deep_marks(), Marks::sensitive)) {
      out += "null # sensitive";
    } else {
      out += literal_of(argument_value(attribute, value));
    }
    out += '\n';
  }
  for (const schema::NestedBlock& nested : block.blocks) {
    const Value value = object.get(nested.name);
    if (nested.block->documentation.deprecated || !value.is_present()) continue;
    const bool single = is_single(nested.nesting);
    for (std::size_t index = 0; index < (single ? 1 : value.size()); ++index) {
      const bool labelled = nested.nesting == Nesting::map;
      out += nested.name + (labelled ? " " + quote_hcl(value.key(index)) : "") + " {\n";
      write_body(out, *nested.block, single ? value : value.at(index), false);
      out += "}\n";
    }
  }
}

}  // namespace

Value generated_arguments(const schema::Block& block, const Value& object) {
  return arguments_of(block, object, true);
}

std::string generated_block(const config::Resource& resource, const schema::Block& block,
                            const Value& object) {
  std::string text =
      fmt::format("resource \"{}\" \"{}\" {{\n", resource.address.type, resource.address.name);
  const config::ProviderReference& provider = resource.provider_reference;
  if (!provider.alias.empty() || provider.name != resource.address.implied_provider()) {
    text += "provider = " + provider.text() + "\n";
  }
  write_body(text, block, object, true);
  text += "}\n";
  Diagnostics ignored;
  return std::string(
      trim(hcl::format_source(*std::make_shared<SourceFile>("", text), ignored).value_or(text)));
}

}  // namespace loam::engine
