#include "provider/plugin_schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/strings.h"
#include "value/json_codec.h"
#include "wire/messages.pb.h"

namespace loam::provider {
namespace {

using WireAttributes = google::protobuf::RepeatedPtrField<wire::Attribute>;

[[noreturn]] void throw_bad_schema(std::string_view fault) {
  throw std::runtime_error(fmt::format("the provider's schema is not valid: {}", fault));
}

template <typename Message>
Message parse_part(std::string_view bytes) {
  Message message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw_bad_schema("a part of it cannot be decoded");
  }
  return message;
}

Type decode_type(const std::string& json) {
  if (json == R"("string")") return Type::string();  // Most are.
  const auto document = JsonDocument::parse(json);
  const Expected<Type> type = document ? type_from_json(document->root()) : document.error();
  if (!type) throw_bad_schema(fmt::format("{} is not a type", quote(json)));
  return *type;
}

schema::Nesting decode_nesting(wire::Nesting nesting) {
  switch (nesting) {
    case wire::LIST: return schema::Nesting::list;
    case wire::SET: return schema::Nesting::set;
    case wire::MAP: return schema::Nesting::map;
    case wire::GROUP: return schema::Nesting::group;
    default: return schema::Nesting::single;
  }
}

schema::BlockPtr make_checked_block(std::vector<schema::Attribute> attributes,
                                    std::vector<schema::NestedBlock> blocks = {},
                                    schema::Documentation documentation = {}) {
  std::vector<std::string_view> names;
  names.reserve(attributes.size() + blocks.size());
  for (const auto& attribute : attributes) names.emplace_back(attribute.name);
  for (const auto& block : blocks) names.emplace_back(block.name);
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    throw_bad_schema(fmt::format("{} is declared twice", quote(*twice)));
  }
  return schema::make_block(std::move(attributes), std::move(blocks), std::move(documentation));
}

std::vector<schema::Attribute> decode_attributes(const WireAttributes& messages) {
  std::vector<schema::Attribute> attributes;
  attributes.reserve(static_cast<std::size_t>(messages.size()));
  for (const wire::Attribute& message : messages) {
    schema::Attribute attribute{
        .name = message.name(),
        .required = message.is_required(),
        .optional = message.is_optional(),
        .computed = message.computed(),
        .sensitive = message.sensitive(),
        .write_only = message.write_only() ||
                      parse_part<wire::Protocol5Attribute>(message.unknown_fields()).write_only(),
        .documentation = {message.description(), message.markdown(), message.deprecated()}};
    if (message.has_nested()) {
      attribute.nested = make_checked_block(decode_attributes(message.nested().attributes()));
      attribute.nesting = decode_nesting(message.nested().nesting());
    } else {
      attribute.type = decode_type(message.type());
    }
    attributes.push_back(std::move(attribute));
  }
  return attributes;
}

schema::BlockPtr decode_block(const wire::Block& message) {
  std::vector<schema::NestedBlock> blocks;
  blocks.reserve(static_cast<std::size_t>(message.blocks_size()));
  for (const wire::NestedBlock& nested : message.blocks()) {
    blocks.push_back({.name = nested.name(),
                      .nesting = decode_nesting(nested.nesting()),
                      .block = decode_block(nested.block()),
                      .min_items = nested.min_items(),
                      .max_items = nested.max_items()});
  }
  return make_checked_block(decode_attributes(message.attributes()), std::move(blocks),
                            {message.description(), message.markdown(), message.deprecated()});
}

hcl::Parameter decode_parameter(const wire::Parameter& message) {
  return {.name = message.name(),
          .type = decode_type(message.type()),
          .description = message.description(),
          .allow_null = message.allow_null(),
          .allow_unknown = message.allow_unknown(),
          .allow_dynamic = message.allow_null()};
}

SchemaImage::Section section_of(address::Mode mode) {
  if (mode == address::Mode::managed) return SchemaImage::Section::managed;
  return mode == address::Mode::data ? SchemaImage::Section::data : SchemaImage::Section::ephemeral;
}

}  // namespace

FunctionSignature decode_function(std::string_view name, std::string_view message) {
  const auto function = parse_part<wire::Function>(message);
  FunctionSignature signature{.name = std::string(name),
                              .description = function.description(),
                              .returns = decode_type(function.result().type())};
  for (const wire::Parameter& parameter : function.parameters()) {
    signature.parameters.push_back(decode_parameter(parameter));
  }
  if (function.has_variadic()) signature.variadic = decode_parameter(function.variadic());
  return signature;
}

PluginSchema::PluginSchema(SchemaImage image) : image_(std::move(image)) {
  const auto capabilities = parse_part<wire::ServerCapabilities>(
      image_.find(SchemaImage::Section::capabilities).value_or(""));
  plans_destroy_ = capabilities.plans_destroy();
  call_is_optional_ = capabilities.schema_call_optional();
}

schema::Schema PluginSchema::decoded(SchemaImage::Section section, std::string_view name) const {
  const std::lock_guard lock(mutex_);
  std::pair key(section, std::string(name));
  if (const auto found = decoded_.find(key); found != decoded_.end()) return found->second;
  schema::Schema result;
  if (const auto bytes = image_.find(section, name)) {
    const auto message = parse_part<wire::Schema>(*bytes);
    result = {message.version(), decode_block(message.block())};
  }
  return decoded_.emplace(std::move(key), std::move(result)).first->second;
}

schema::Schema PluginSchema::settings() const {
  const schema::Schema found = decoded(SchemaImage::Section::settings, {});
  return found ? found : schema::Schema{.block = schema::make_block({})};
}

schema::Schema PluginSchema::meta() const { return decoded(SchemaImage::Section::meta, {}); }

schema::Schema PluginSchema::find(address::Mode mode, std::string_view type) const {
  return decoded(section_of(mode), type);
}

std::vector<std::string> PluginSchema::types(address::Mode mode) const {
  std::vector<std::string> names;
  for (const auto& part : image_.parts(section_of(mode))) names.emplace_back(part.name);
  return names;
}

std::vector<FunctionSignature> PluginSchema::functions() const {
  std::vector<FunctionSignature> signatures;
  for (const auto& part : image_.parts(SchemaImage::Section::functions)) {
    signatures.push_back(decode_function(part.name, part.body));
  }
  return signatures;
}

std::string PluginSchema::function_summary(std::string_view name) const {
  const auto message = image_.find(SchemaImage::Section::functions, name);
  return parse_part<wire::Function>(message.value_or("")).summary();
}

}  // namespace loam::provider
