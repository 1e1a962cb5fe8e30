#include "stack/config/syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text_input.h"

namespace loam::stack {
namespace {

/// The old form, `include { … }`.
bool has_bare_include(const hcl::Body& body) {
  Diagnostics problems;
  const hcl::Content found = body.partial_content({.blocks = {{"include"}}}, problems);
  return !problems.has_errors() && !found.blocks.empty();
}

hcl::BodyRules rules_for(const Shape& shape, const hcl::Body& body, bool is_json) {
  hcl::BodyRules rules;
  for (const Field& field : shape.fields) {
    // JSON cannot tell the two spellings of a block apart.
    if (!is_json || shape.block(field.name) == nullptr)
      rules.attributes.push_back({field.name, field.required});
  }
  for (const Shape& block : shape.blocks) {
    rules.blocks.push_back({block.type});
    const bool is_bare = block.type == "include" && !is_json && has_bare_include(body);
    if (block.labelled && !is_bare) rules.blocks.back().labels = {"name"};
  }
  return rules;
}

void fit_to_shape(const hcl::Body& body, bool is_json, Syntax& syntax, Diagnostics& diagnostics) {
  if (syntax.shape == nullptr || syntax.shape->type == "locals") {
    syntax.attributes = body.attributes(diagnostics);
    return;
  }
  hcl::Content content = body.content(rules_for(*syntax.shape, body, is_json), diagnostics);
  std::map<std::pair<std::string, std::string>, Range> seen;
  for (const hcl::Attribute& attribute : content.attributes)
    seen[{attribute.name, ""}] = attribute.name_range;
  syntax.attributes = std::move(content.attributes);
  for (const hcl::Block& block : content.blocks) {
    Syntax inner{syntax.shape->block(block.type), block.labels.empty() ? "" : block.labels.front(),
                 block.header};
    if (const auto [first, is_new] = seen.insert({{block.type, inner.label}, block.header});
        !is_new) {
      diagnostics.error("duplicate-unit-block"_code, fmt::format("Duplicate {} block", block.type))
          .at(block.header)
          .because(fmt::format("It is also declared at {}.", first->second.place()))
          .fix(inner.shape->labelled ? "Give each its own name." : "Join the two.");
      continue;
    }
    fit_to_shape(*block.body, is_json, inner, diagnostics);
    syntax.blocks.push_back(std::move(inner));
  }
}

}  // namespace

std::string literal_key(const hcl::Pair& pair) {
  return hcl::as_quoted(*pair.key).value_or(std::string(hcl::as_keyword(*pair.key)));
}

ParsedFile parse_settings(const std::string& path, const std::string& name, const Shape* shape) {
  ParsedFile parsed{.syntax = {shape}};
  const SourcePtr source = read_source(path, name, parsed.problems);
  if (!source) return parsed;
  parsed.file = hcl::parse_file(source, parsed.problems);
  parsed.syntax.range = {source.get(), 0, 0};
  if (!parsed.problems.has_errors()) {
    fit_to_shape(*parsed.file.body, name.ends_with(".json"), parsed.syntax, parsed.problems);
  }
  return parsed;
}

Value ParsedFile::constants(Diagnostics& diagnostics) const {
  diagnostics.append(problems);
  std::map<std::string, Value> members;
  for (const hcl::Attribute& attribute : syntax.attributes)
    members[attribute.name] = hcl::evaluate_constant(*attribute.expression, diagnostics);
  return object_of(members);
}

}  // namespace loam::stack
