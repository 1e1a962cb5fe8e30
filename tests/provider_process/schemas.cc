#include "schemas.h"

#include "value/json_codec.h"

namespace loam::test_provider {
namespace {

using schema::Attribute;
using schema::make_block;

Attribute required(const char* name, Type type = Type::string()) {
  return {.name = name, .type = type, .required = true};
}

Attribute optional(const char* name, Type type = Type::string()) {
  return {.name = name, .type = type, .optional = true};
}

Attribute computed(const char* name) {
  return {.name = name, .type = Type::string(), .computed = true};
}

Attribute sensitive(Attribute attribute) {
  attribute.sensitive = true;
  return attribute;
}

schema::BlockPtr file_block(int protocol) {
  std::vector<Attribute> attributes{
      {.name = "path",
       .type = Type::string(),
       .required = true,
       .documentation = {.text = "Where the file *is*.", .markdown = true}},
      optional("content"),
      optional("tags", Type::map(Type::string())),
      optional("anything", Type::dynamic()),
      sensitive(optional("secret")),
      {.name = "token", .type = Type::string(), .optional = true, .write_only = true},
      {.name = "retired",
       .type = Type::string(),
       .optional = true,
       .documentation = {.deprecated = true}},
      {.name = "label", .type = Type::string(), .optional = true, .computed = true},
      computed("id"),
      computed("checksum"),
      optional("legacy", Type::boolean())};
  for (const char* name : {"on_validate", "on_plan", "on_read", "on_apply", "on_destroy"}) {
    attributes.push_back(optional(name));
  }
  if (protocol == 6) {
    attributes.push_back({.name = "owner",
                          .optional = true,
                          .nested = make_block({required("name"), sensitive(optional("key"))})});
  }
  const auto rule = make_block({required("port", Type::number()), sensitive(optional("password"))});
  return make_block(
      std::move(attributes),
      {{.name = "rule", .nesting = schema::Nesting::list, .block = rule, .max_items = 5},
       {"member", schema::Nesting::set, make_block({required("name")})},
       {"options", schema::Nesting::single, make_block({optional("mode")})}},
      {.text = "A file."});
}

wire::Nesting encode_nesting(schema::Nesting nesting) {
  if (nesting == schema::Nesting::single) return wire::SINGLE;
  return nesting == schema::Nesting::list ? wire::LIST : wire::SET;
}

void encode_attribute(const Attribute& attribute, int protocol, wire::Attribute* into) {
  into->set_name(attribute.name);
  into->set_is_required(attribute.required);
  into->set_is_optional(attribute.optional);
  into->set_computed(attribute.computed);
  into->set_sensitive(attribute.sensitive);
  into->set_description(attribute.documentation.text);
  into->set_markdown(attribute.documentation.markdown);
  into->set_deprecated(attribute.documentation.deprecated);
  if (protocol == 6) {
    into->set_write_only(attribute.write_only);
  } else {
    wire::Protocol5Attribute older;
    older.set_write_only(attribute.write_only);
    *into->mutable_unknown_fields() = older.SerializeAsString();
  }
  if (!attribute.nested) {
    into->set_type(type_to_json(attribute.type));
    return;
  }
  into->mutable_nested()->set_nesting(encode_nesting(attribute.nesting));
  for (const Attribute& inner : attribute.nested->attributes) {
    encode_attribute(inner, protocol, into->mutable_nested()->add_attributes());
  }
}

void encode_block(const schema::Block& block, int protocol, wire::Block* into) {
  into->set_description(block.documentation.text);
  for (const Attribute& attribute : block.attributes) {
    encode_attribute(attribute, protocol, into->add_attributes());
  }
  for (const schema::NestedBlock& nested : block.blocks) {
    wire::NestedBlock* message = into->add_blocks();
    message->set_name(nested.name);
    message->set_nesting(encode_nesting(nested.nesting));
    message->set_max_items(nested.max_items);
    encode_block(*nested.block, protocol, message->mutable_block());
  }
}

void fill_entry(wire::Entry* entry, const char* name, const std::string& message) {
  entry->set_key(name);
  entry->set_value(message);
}

void declare_text_parameter(wire::Parameter* parameter, const char* name) {
  parameter->set_name(name);
  parameter->set_type(type_to_json(Type::string()));
}

}  // namespace

Schemas::Schemas(const Context& context)
    : settings(
          make_block({context.has_quirk("needs-prefix") ? required("prefix") : optional("prefix"),
                      optional("fail", Type::boolean())})),
      meta(make_block({optional("note")})),
      file(file_block(context.protocol)),
      note(make_block({optional("path"), optional("text")})),
      file_data(make_block({required("path"), computed("content"), computed("id")})),
      lease(make_block({required("name"), optional("renew_ms", Type::number()), optional("on_open"),
                        sensitive(computed("secret"))})) {}

wire::FunctionsReply describe_functions(const Context& context) {
  wire::FunctionsReply reply;
  wire::Function function;
  function.mutable_result()->set_type(type_to_json(Type::string()));
  if (context.configured) fill_entry(reply.add_functions(), "prefix", function.SerializeAsString());
  function.set_summary("Shouts.");
  function.set_description("Joins texts in upper case.");
  declare_text_parameter(function.add_parameters(), "text");
  declare_text_parameter(function.mutable_variadic(), "more");
  fill_entry(reply.add_functions(), "shout", function.SerializeAsString());
  return reply;
}

wire::SchemaReply describe_provider(const Context& context, const Schemas& schemas) {
  const auto encoded = [&](const schema::BlockPtr& block, int version = 0) {
    wire::Schema message;
    message.set_version(version);
    encode_block(*block, context.protocol, message.mutable_block());
    return message.SerializeAsString();
  };
  wire::SchemaReply reply;
  reply.set_settings(encoded(schemas.settings));
  reply.set_meta(encoded(schemas.meta));
  fill_entry(reply.add_resources(), "test_note", encoded(schemas.note));
  fill_entry(reply.add_resources(), "test_file", encoded(schemas.file, 1));
  if (context.has_quirk("extra-type")) {
    fill_entry(reply.add_resources(), "test_extra", encoded(schemas.note));
  }
  fill_entry(reply.add_data_sources(), "test_file", encoded(schemas.file_data));
  fill_entry(reply.add_ephemeral_resources(), "test_lease", encoded(schemas.lease));
  *reply.mutable_functions() = describe_functions(context).functions();

  wire::ServerCapabilities capabilities;
  capabilities.set_plans_destroy(!context.has_quirk("no-destroy-plan"));
  capabilities.set_schema_call_optional(!context.has_quirk("needs-schema"));
  capabilities.set_moves(!context.has_quirk("old"));
  reply.set_capabilities(capabilities.SerializeAsString());
  if (context.has_quirk("schema-error")) {
    complain(reply.mutable_complaints(), "Failed on request", "The quirk schema-error is set.");
  }
  return reply;
}

}  // namespace loam::test_provider
