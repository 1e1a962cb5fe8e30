#include "messages.h"

#include <stdexcept>

#include "base/unicode.h"
#include "value/json_codec.h"
#include "value/msgpack_codec.h"

namespace loam::sdk::detail {
namespace {

using Entries = google::protobuf::RepeatedPtrField<wire::Entry>;

/// Go's engines refuse a whole reply, with the state in it, over one string that is not UTF-8.
std::string as_utf8(std::string_view bytes) {
  std::string text;
  for (std::size_t at = 0; at < bytes.size();) append_code_point(text, next_code_point(bytes, at));
  return text;
}

wire::Nesting encode_nesting(schema::Nesting nesting) {
  switch (nesting) {
    case schema::Nesting::list: return wire::LIST;
    case schema::Nesting::set: return wire::SET;
    case schema::Nesting::map: return wire::MAP;
    default: return wire::SINGLE;
  }
}

void encode_attribute(const schema::Attribute& attribute, wire::Attribute* into) {
  into->set_name(attribute.name);
  into->set_is_required(attribute.required);
  into->set_is_optional(attribute.optional);
  into->set_computed(attribute.computed);
  into->set_sensitive(attribute.sensitive);
  into->set_write_only(attribute.write_only);
  into->set_description(attribute.documentation.text);
  into->set_markdown(attribute.documentation.markdown);
  into->set_deprecated(attribute.documentation.deprecated);
  if (!attribute.nested) return into->set_type(type_to_json(attribute.type));
  into->mutable_nested()->set_nesting(encode_nesting(attribute.nesting));
  for (const schema::Attribute& inner : attribute.nested->attributes) {
    encode_attribute(inner, into->mutable_nested()->add_attributes());
  }
}

void encode_block(const schema::Block& block, wire::Block* into) {
  into->set_description(block.documentation.text);
  into->set_markdown(block.documentation.markdown);
  into->set_deprecated(block.documentation.deprecated);
  for (const schema::Attribute& attribute : block.attributes) {
    encode_attribute(attribute, into->add_attributes());
  }
  for (const schema::NestedBlock& nested : block.blocks) {
    wire::NestedBlock* message = into->add_blocks();
    message->set_name(nested.name);
    message->set_nesting(encode_nesting(nested.nesting));
    message->set_min_items(nested.min_items);
    message->set_max_items(nested.max_items);
    encode_block(*nested.block, message->mutable_block());
  }
}

std::string encode_subject(const Subject& subject) {
  return encode_schema({subject.version(), subject.model->block}).SerializeAsString();
}

void add_entry(const std::string& key, std::string value, Entries* into) {
  wire::Entry* entry = into->Add();
  entry->set_key(key);
  entry->set_value(std::move(value));
}

void encode_schemas(const Subjects& subjects, Entries* into) {
  for (const auto& [name, subject] : subjects) add_entry(name, encode_subject(subject), into);
}

std::string encode_function(const Function& function) {
  wire::Function message;
  const std::size_t gap = function.description.find("\n\n");
  message.set_summary(function.description.substr(0, gap));
  message.set_description(function.description.substr(gap == std::string::npos ? 0 : gap + 2));
  message.mutable_result()->set_type(type_to_json(type_of(*function.result)));
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const bool is_rest = function.is_variadic && i + 1 == function.parameters.size();
    wire::Parameter* parameter = is_rest ? message.mutable_variadic() : message.add_parameters();
    parameter->set_name(function.parameter_names[i]);
    parameter->set_type(type_to_json(type_of(*function.parameters[i])));
    parameter->set_allow_null(function.parameters[i]->nullable);
  }
  return message.SerializeAsString();
}

}  // namespace

Value decode_value(const wire::Encoded& encoded, Type type) {
  if (encoded.msgpack().empty() && encoded.json().empty()) return Value::null(type);
  const ValueResult value = encoded.msgpack().empty()
                                ? value_from_json(std::string_view(encoded.json()), type)
                                : value_from_msgpack(encoded.msgpack(), type);
  if (!value) throw std::runtime_error("the engine sent a bad value: " + value.error().text());
  return *value;
}

void encode_value(const Value& value, Type type, wire::Encoded* into) {
  into->set_msgpack(value_to_msgpack(value, type));
}

void encode_path(const Path& path, wire::AttributePath* into) {
  for (const PathStep& step : sayable_part(path)) {
    wire::Step* message = into->add_steps();
    if (step.kind == PathStep::Kind::attribute) {
      message->set_attribute(as_utf8(step.key.as_string()));
    } else if (step.key.is(TypeKind::string)) {
      message->set_key(as_utf8(step.key.as_string()));
    } else {
      message->set_index(*step.key.as_number().to_int64());
    }
  }
}

void encode_problems(const CallState& call, Complaints* into) {
  for (const Problem& problem : call.problems) {
    wire::Complaint* complaint = into->Add();
    complaint->set_severity(problem.is_error ? wire::Complaint::ERROR : wire::Complaint::WARNING);
    complaint->set_summary(as_utf8(call.secrets.masked(problem.summary)));
    complaint->set_detail(as_utf8(call.secrets.masked(problem.detail)));
    if (!problem.path.empty()) encode_path(problem.path, complaint->mutable_path());
  }
}

wire::Schema encode_schema(const schema::Schema& schema) {
  wire::Schema message;
  message.set_version(schema.version);
  encode_block(*schema.block, message.mutable_block());
  return message;
}

wire::SchemaReply describe_provider(const Catalogue& catalogue) {
  wire::SchemaReply reply;
  reply.set_settings(encode_subject(catalogue.settings));
  encode_schemas(catalogue.resources, reply.mutable_resources());
  encode_schemas(catalogue.data_sources, reply.mutable_data_sources());
  encode_schemas(catalogue.ephemeral_resources, reply.mutable_ephemeral_resources());
  *reply.mutable_functions() = describe_functions(catalogue).functions();
  wire::ServerCapabilities capabilities;
  capabilities.set_schema_call_optional(true);
  reply.set_capabilities(capabilities.SerializeAsString());
  return reply;
}

wire::FunctionsReply describe_functions(const Catalogue& catalogue) {
  wire::FunctionsReply reply;
  for (const auto& [name, function] : catalogue.functions) {
    add_entry(name, encode_function(*function), reply.mutable_functions());
  }
  return reply;
}

}  // namespace loam::sdk::detail
