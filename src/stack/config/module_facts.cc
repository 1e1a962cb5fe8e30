#include "stack/config/module_facts.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/file.h"
#include "config/module_source.h"
#include "config/shared_parse.h"
#include "hcl/expression.h"

namespace loam::stack {

ModuleFacts ModuleFacts::of(const std::string& path, std::string text) {
  static const hcl::BodyRules top{
      .blocks = {
          {"output", {"name"}}, {"module", {"name"}}, {"variable", {"name"}}, {"terraform"}}};
  Diagnostics problems;
  // Under the name that the engine gives it, which therefore need not parse it again.
  const hcl::File file = config::parse_shared(
      std::make_shared<SourceFile>(file_name(path), std::move(text)), problems);
  ModuleFacts facts{.is_complete = !problems.has_errors()};
  for (const hcl::Block& block : file.body->partial_content(top, problems).blocks) {
    const hcl::Content content = block.body->partial_content(
        {{{"source"}, {"sensitive"}, {"ephemeral"}}, {{"backend", {"type"}}}}, problems);
    if (block.type == "output") facts.outputs.insert(block.labels.front());
    if (block.type == "terraform" && !content.blocks.empty()) facts.has_backend = true;
    const auto is_on = [&](const hcl::Attribute& each) {
      return hcl::evaluate_constant(*each.expression, problems).is_true();
    };
    if (block.type == "variable" && std::ranges::any_of(content.attributes, is_on))
      facts.secret_variables.insert(block.labels.front());
    const hcl::Attribute* source = content.find("source");
    if (block.type != "module" || source == nullptr) continue;
    const Value written = hcl::evaluate_constant(*source->expression, problems);
    const config::SourceKind kind = config::module_source_kind(written.as_string());
    if (kind == config::SourceKind::local || kind == config::SourceKind::absolute) {
      facts.local_sources.emplace(written.as_string());
    }
  }
  return facts;
}

void ModuleFacts::add(const ModuleFacts& more) {
  outputs.insert(more.outputs.begin(), more.outputs.end());
  local_sources.insert(more.local_sources.begin(), more.local_sources.end());
  secret_variables.insert(more.secret_variables.begin(), more.secret_variables.end());
  has_backend = has_backend || more.has_backend;
  is_complete = is_complete && more.is_complete;
}

}  // namespace loam::stack
