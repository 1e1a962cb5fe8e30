#include "server/worker/source/inputs.h"

#include <fmt/core.h>

#include <optional>

#include "server/model/codec.h"
#include "server/store/tables.h"
#include "server/worker/run/failure.h"

namespace loam::server::worker {
namespace {

Output external_output(Transaction& tx, const DeploymentSource& source) {
  const std::optional<Deployment> deployment = find<Deployment>(tx, source.deployment);
  const std::optional<Revision> revision =
      deployment ? find<Revision>(tx, deployment->applied_revision) : std::nullopt;
  if (!revision || !revision->apply_results) {
    throw RunFailure(fmt::format("{} has no outputs to take, as no revision of it has been "
                                 "applied. Apply it first.",
                                 source.deployment),
                     external_value_error);
  }
  const auto found = revision->apply_results->outputs.find(source.output_name);
  if (found == revision->apply_results->outputs.end()) {
    throw RunFailure(fmt::format("{} has no output {}. Correct the name, or add the output there.",
                                 source.deployment, source.output_name),
                     external_value_error);
  }
  return found->second;
}

std::string_view json_or_null(const RawJson& json) {
  return json.text.empty() ? std::string_view("null") : json.text;
}

}  // namespace

std::string gather_inputs(Attempt& attempt, const Blueprint& blueprint) {
  JsonWriter out;
  out.begin_object();
  for (const auto& [name, input] : blueprint.input_values)
    out.key(name).raw(json_or_null(input.input_value));
  for (const auto& external : blueprint.external_values) {
    Output output;
    attempt.tenure.read(
        [&](Transaction& tx) { output = external_output(tx, external.second.deployment_source); });
    if (output.sensitive) attempt.secrets.add_value(parse_json(json_or_null(output.value)).root());
    out.key(external.first).raw(json_or_null(output.value));
  }
  return out.end_object().take();
}

}  // namespace loam::server::worker
