// JSON syntax: parsing, blocks and labels, and the templates and code inside strings.

#include "base/json.h"

#include "base/text_input.h"
#include "harness.h"
#include "hcl/parse.h"
#include "hcl/type_constraint.h"

namespace loam::fuzz {
namespace {

void read_json_body(const hcl::Body& body, Diagnostics& diagnostics) {
  const hcl::BodyRules rules{{{"a", true}}, {{"b"}, {"c", {"type", "name"}}}};
  (void)body.content(rules, diagnostics);
  const hcl::Content content = body.partial_content(rules, diagnostics);
  for (const hcl::Block& block : content.blocks) read_json_body(*block.body, diagnostics);
  for (const hcl::Attribute& attribute : content.rest->attributes(diagnostics)) {
    (void)hcl::evaluate(*attribute.expression, hcl::Scope(), diagnostics);
    (void)hcl::read_type_constraint(*attribute.expression, diagnostics);
    (void)hcl::as_access(*attribute.expression);
  }
}

}  // namespace

void try_input(std::string_view bytes) {
  Diagnostics diagnostics;
  const SourcePtr source = decode_source("main.tf.json", std::string(bytes), diagnostics);
  if (!source) return;
  const hcl::File file = hcl::parse_json(source, diagnostics);
  require(diagnostics.has_errors() || JsonDocument::parse(source->text()),
          "what is accepted is JSON");
  read_json_body(*file.body, diagnostics);
  hcl::Uses uses;
  file.body->collect_uses(uses);
  (void)hcl::enclosing_block(*source, static_cast<std::uint32_t>(source->text().size() / 2));
  require_sound_ranges(diagnostics);
}

}  // namespace loam::fuzz
