#pragma once

#include "context.h"

namespace loam::test_provider {

struct Schemas {
  explicit Schemas(const Context& context);

  schema::BlockPtr settings;
  schema::BlockPtr meta;
  schema::BlockPtr file;
  schema::BlockPtr note;
  schema::BlockPtr file_data;
  schema::BlockPtr lease;

  [[nodiscard]] const schema::Block& resource(std::string_view type) const {
    return type == "test_file" ? *file : *note;
  }
};

[[nodiscard]] wire::SchemaReply describe_provider(const Context& context, const Schemas& schemas);
[[nodiscard]] wire::FunctionsReply describe_functions(const Context& context);

}  // namespace loam::test_provider
