#include "server/worker/states/results.h"

#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/strings.h"
#include "server/worker/plans/changes.h"
#include "server/worker/run/failure.h"
#include "state/format.h"
#include "value/json_codec.h"

namespace loam::server::worker {
namespace {

using Place = std::pair<std::string, std::string>;  // A unit and an address.
using Resources = std::map<Place, Resource>;

std::string public_id(const state::Object& object, const Secrets& secrets) {
  for (const Path& path : object.sensitive_paths) {
    if (path.empty() || path.front().key.as_string() == "id") return {};
  }
  const auto attributes = JsonDocument::parse(object.attributes.json());
  return attributes ? secrets.masked(std::string(attributes->root()["id"].text())) : "";
}

void add_outputs(const std::string& unit, const state::State& state, const Secrets& secrets,
                 ApplyResults& results) {
  for (const auto& [name, output] : state.outputs) {
    std::string json = value_to_json(output.value, output.value.type());
    const bool sensitive = output.sensitive || secrets.appear_in(json);
    results.outputs[output_name(unit, name)] = {{std::move(json)}, sensitive};
  }
}

void add_objects(const std::string& unit, const state::State& state, const Secrets& secrets,
                 Resources& resources) {
  for (const auto& [whole, resource] : state.resources) {
    if (whole.resource.mode != address::Mode::managed) continue;
    for (const auto& [key, instance] : resource.instances) {
      if (!instance.current) continue;
      TerraformInfo info =
          describe_object({whole.module, whole.resource, key}, resource.provider, unit, secrets);
      info.id = public_id(*instance.current, secrets);
      Resource& known = resources[{unit, info.address}];
      info.actions = std::move(known.terraform_info.actions);
      known.terraform_info = std::move(info);
      if (instance.current->tainted) known.state = Resource::State::failed;
    }
  }
}

void judge_outcomes(const Revision& revision, const Aftermath& aftermath, const Secrets& secrets,
                    Resources& resources) {
  std::set<Place> touched;
  for (const auto& [unit, lines] : aftermath.touched) {
    for (const std::string_view address : split(lines, '\n'))
      touched.emplace(unit, secrets.masked(std::string(address)));
  }
  std::set<Place> in_flight;
  for (const InFlight& operation : revision.in_flight)
    in_flight.emplace(operation.unit, operation.address);
  std::set<std::string> faulty;
  for (const TfError& error : revision.tf_errors) faulty.insert(error.resource_address);

  for (auto& [place, resource] : resources) {
    const bool was_due = resource.intent != Intent::unchanged;
    if (in_flight.contains(place) && !revision.error_code.empty()) {
      resource.state = Resource::State::in_progress;
    } else if (was_due && faulty.contains(place.second)) {
      resource.state = Resource::State::failed;
    } else if (resource.state != Resource::State::failed &&
               (revision.error_code.empty() || !was_due || touched.contains(place))) {
      resource.state = Resource::State::reconciled;
    }
  }
}

}  // namespace

Results results_of(const Revision& revision, const std::vector<ResourceChange>& changes,
                   const Aftermath& aftermath, const Secrets& secrets) {
  Results results;
  Resources resources;
  for (const ResourceChange& change : changes) {
    const TerraformInfo& info = change.terraform_info;
    resources[{info.unit, info.address}] = {.terraform_info = info, .intent = change.intent};
  }
  for (const auto& [unit, bytes] : aftermath.states) {
    Diagnostics problems;
    if (const std::optional<state::State> state = state::read_state(bytes, "the state", problems)) {
      add_outputs(unit, *state, secrets, results.outputs);
      add_objects(unit, *state, secrets, resources);
    } else if (revision.error_code.empty()) {
      throw RunFailure("The apply left a state that cannot be read. Export it to see why.");
    }
  }
  judge_outcomes(revision, aftermath, secrets, resources);
  for (auto& [place, resource] : resources) {
    resource.name = member_name(revision.name, "resources", resource.terraform_info);
    results.resources.push_back(std::move(resource));
  }
  return results;
}

}  // namespace loam::server::worker
