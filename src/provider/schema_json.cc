#include "provider/schema_json.h"

#include <algorithm>
#include <array>

#include "value/json_codec.h"

namespace loam::provider {
namespace {

// The format leaves out all that is empty, false or zero.
void write_text(JsonWriter& out, std::string_view name, std::string_view text) {
  if (!text.empty()) out.key(name).string(text);
}

void write_flag(JsonWriter& out, std::string_view name, bool set) {
  if (set) out.key(name).boolean(true);
}

void write_documentation(JsonWriter& out, const schema::Documentation& documentation) {
  write_text(out, "description", documentation.text);
  out.key("description_kind").string(documentation.markdown ? "markdown" : "plain");
  write_flag(out, "deprecated", documentation.deprecated);
}

void write_nesting(JsonWriter& out, schema::Nesting nesting) {
  constexpr std::array<std::string_view, 5> names{"single", "group", "list", "set", "map"};
  out.key("nesting_mode").string(names[static_cast<std::size_t>(nesting)]);
}

void write_attributes(JsonWriter& out, const schema::Block& block) {
  if (block.attributes.empty()) return;
  out.key("attributes").begin_object();
  for (const schema::Attribute& attribute : block.attributes) {
    out.key(attribute.name).begin_object();
    if (attribute.nested) {
      write_attributes(out.key("nested_type").begin_object(), *attribute.nested);
      write_nesting(out, attribute.nesting);
      out.end_object();
    } else {
      write_type(out.key("type"), attribute.type);
    }
    write_documentation(out, attribute.documentation);
    write_flag(out, "required", attribute.required);
    write_flag(out, "optional", attribute.optional);
    write_flag(out, "computed", attribute.computed);
    write_flag(out, "sensitive", attribute.sensitive);
    write_flag(out, "write_only", attribute.write_only);
    out.end_object();
  }
  out.end_object();
}

void write_block(JsonWriter& out, const schema::Block& block) {
  write_attributes(out.key("block").begin_object(), block);
  if (!block.blocks.empty()) {
    out.key("block_types").begin_object();
    for (const schema::NestedBlock& nested : block.blocks) {
      write_nesting(out.key(nested.name).begin_object(), nested.nesting);
      write_block(out, *nested.block);
      if (nested.min_items != 0) out.key("min_items").integer(nested.min_items);
      if (nested.max_items != 0) out.key("max_items").integer(nested.max_items);
      out.end_object();
    }
    out.end_object();
  }
  write_documentation(out, block.documentation);
  out.end_object();
}

void write_schema(JsonWriter& out, const schema::Schema& schema) {
  out.begin_object().key("version").integer(schema.version);
  if (schema) write_block(out, *schema.block);
  out.end_object();
}

void write_resources(JsonWriter& out, std::string_view name, const ProviderSchema& provider,
                     address::Mode mode) {
  std::vector<std::string> types = provider.types(mode);
  if (types.empty()) return;
  std::ranges::sort(types);
  out.key(name).begin_object();
  for (const std::string& type : types) write_schema(out.key(type), provider.find(mode, type));
  out.end_object();
}

void write_parameter(JsonWriter& out, const hcl::Parameter& parameter) {
  out.begin_object().key("name").string(parameter.name);
  out.key("description").string(parameter.description);
  write_type(out.key("type"), parameter.type);
  write_flag(out, "is_nullable", parameter.allow_null);
  out.end_object();
}

void write_functions(JsonWriter& out, const ProviderSchema& provider) {
  std::vector<FunctionSignature> functions = provider.functions();
  if (functions.empty()) return;
  std::ranges::sort(functions, {}, &FunctionSignature::name);
  out.key("functions").begin_object();
  for (const FunctionSignature& function : functions) {
    out.key(function.name).begin_object().key("description").string(function.description);
    out.key("summary").string(provider.function_summary(function.name));
    write_type(out.key("return_type"), function.returns);
    if (!function.parameters.empty()) {
      out.key("parameters").begin_array();
      for (const hcl::Parameter& parameter : function.parameters) write_parameter(out, parameter);
      out.end_array();
    }
    if (function.variadic) write_parameter(out.key("variadic_parameter"), *function.variadic);
    out.end_object();
  }
  out.end_object();
}

}  // namespace

std::string schemas_json(const ProviderSchemas& schemas) {
  JsonWriter out;
  out.begin_object().key("format_version").string("1.0");
  if (!schemas.empty()) {
    out.key("provider_schemas").begin_object();
    for (const auto& [address, provider] : schemas) {
      out.key(address.text()).begin_object();
      write_schema(out.key("provider"),
                   address.is_builtin() ? schema::Schema{} : provider->settings());
      write_resources(out, "resource_schemas", *provider, address::Mode::managed);
      write_resources(out, "data_source_schemas", *provider, address::Mode::data);
      write_resources(out, "ephemeral_resource_schemas", *provider, address::Mode::ephemeral);
      write_functions(out, *provider);
      out.end_object();
    }
    out.end_object();
  }
  return out.end_object().take();
}

}  // namespace loam::provider
