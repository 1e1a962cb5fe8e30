#pragma once

#include "provider/provider.h"

// The resource type `terraform_data`, which only keeps values in state. Values have no marks here.
namespace loam::builtin::data {

inline constexpr std::string_view type_name = "terraform_data";

[[nodiscard]] const schema::BlockPtr& block();
[[nodiscard]] provider::Problems validate(const Value& config);
[[nodiscard]] provider::ObjectReply upgrade(const state::Object& stored);
[[nodiscard]] provider::ObjectReply move(std::string_view source_type, const state::Object& stored);
[[nodiscard]] provider::ObjectReply plan(const Value& prior, const Value& proposed);
[[nodiscard]] Value apply(const Value& planned);
[[nodiscard]] Value import(std::string_view id);

}  // namespace loam::builtin::data
