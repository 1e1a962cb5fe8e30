#include "engine/instance/arguments.h"

#include <fmt/core.h>

#include "schema/secrets.h"

namespace loam::engine {

Value evaluate_arguments(const Declaration& resource, const hcl::Scope& scope,
                         Diagnostics& diagnostics) {
  const schema::Decoder& decoder = resource.body.decoder;
  Value config = decoder.evaluate(scope, diagnostics);
  if (resource.resource->address.mode == address::Mode::ephemeral ||
      !has(config.deep_marks(), Marks::ephemeral)) {
    return config;
  }
  const Value stored = schema::without_write_only(*resource.schema.block, config);
  for (const Path& path : marked_paths(stored, Marks::ephemeral)) {
    diagnostics.error("ephemeral-stored"_code, "Ephemeral value used in non-ephemeral context")
        .at(decoder.locate(path))
        .because(fmt::format("{}{} is kept in the plan and the state, and this value must not be.",
                             resource.name, path_text(path)))
        .fix("Use a write-only argument, or leave the value out with ephemeralasnull(…).");
  }
  return config;
}

bool check_preconditions(Subject& subject, const ModuleScope& scope) {
  check_conditions({subject.run, *subject.node, subject.address.module, subject.address.key},
                   RuleKind::resource_precondition, subject.config().preconditions, scope,
                   subject.diagnostics);
  return !subject.failed();
}

bool check_postconditions(Subject& subject, const ModuleScope& scope, const Value& self) {
  check_conditions({subject.run, *subject.node, subject.address.module, subject.address.key},
                   RuleKind::resource_postcondition, subject.config().postconditions,
                   scope.with_self(self), subject.diagnostics);
  return !subject.failed();
}

}  // namespace loam::engine
