#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "hcl/body.h"
#include "schema/schema.h"

// An expression is described by its value if it is constant, and by what it refers to.
namespace loam::render {

/// One JSON object, perhaps an empty one.
[[nodiscard]] std::string expression_json(const hcl::Expression& expression);
/// One JSON object with a member for each argument and type of block that the body has.
[[nodiscard]] std::string body_json(const hcl::Body& body, const schema::Block& block);

/// Writes a member unless `json` is the empty object.
void write_unless_blank(JsonWriter& out, std::string_view key, std::string_view json);

}  // namespace loam::render
