#pragma once

#include <string>

#include "hcl/parse.h"
#include "schema/decoder.h"
#include "support/support.h"
#include "support/values.h"

namespace loam::schema::example {

inline Attribute optional(std::string name, Type type = Type::string()) {
  return {.name = std::move(name), .type = type, .optional = true};
}

inline Attribute computed(std::string name) {
  return {.name = std::move(name), .type = Type::string(), .computed = true};
}

/// A configured `v` and a computed `id`.
inline BlockPtr item() { return make_block({optional("v"), computed("id")}); }

/// Any number of `b` blocks.
inline BlockPtr with_blocks(Nesting nesting, BlockPtr inner = item(), std::int64_t min_items = 0,
                            std::int64_t max_items = 0) {
  return make_block({}, {{"b", nesting, std::move(inner), min_items, max_items}});
}

/// A body bound to a schema, in a scope with `unknown` and a sensitive list `secret`.
struct Body {
  Body(const BlockPtr& block, std::string text, std::string name = "main.tf")
      : file(hcl::parse_file(test::source(std::move(text), std::move(name)), diagnostics)),
        decoder(*file.body, block, diagnostics) {}

  Value evaluate(const Value& extra = {}) {
    const hcl::Scope empty;
    hcl::ChildScope scope(empty);
    scope.bind("unknown", Value::unknown());
    scope.bind("secret", test::from_json(R"(["s"])").marked(Marks::sensitive));
    scope.bind("extra", extra);
    return decoder.evaluate(scope, diagnostics);
  }

  Diagnostics diagnostics;
  hcl::File file;
  Decoder decoder;
};

}  // namespace loam::schema::example
