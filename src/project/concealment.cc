#include "project/concealment.h"

#include <utility>
#include <vector>

#include "base/json.h"
#include "value/json_codec.h"

namespace loam::project {
namespace {

/// Among the files of a plan, where no module reads it.
constexpr const char* secrets_note = ".loam/secrets";

JsonDocument noted_places(const plan::Plan& plan) {
  const auto note = plan.origin.files.find(secrets_note);
  Expected<JsonDocument> places =
      JsonDocument::parse(note == plan.origin.files.end() ? "{}" : note->second);
  return places ? *std::move(places) : *JsonDocument::parse("{}");
}

/// Marks what `places` names, and each string that holds one of `texts`.
Value marked_at(const Value& value, const Json& places, const SecretTexts& texts) {
  if (value.is_null()) return value;
  const bool is_named = places.is_true() || (!places.is_null() && value.type().is_primitive());
  if (is_named || texts.occur_in(value.as_string())) return value.marked(Marks::sensitive);
  if (value.size() == 0) return value;
  std::vector<Value> members;
  members.reserve(value.size());
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (value.is(TypeKind::map) && texts.occur_in(value.key(i)))
      return value.marked(Marks::sensitive);
    members.push_back(marked_at(value.elements()[i],
                                value.type().is_keyed() ? places[value.key(i)] : places, texts));
  }
  return value.with_elements(std::move(members));
}

void conceal_key(address::InstanceKey& key, const SecretTexts& texts) {
  if (key.name() != nullptr) key = address::InstanceKey(texts.masked(*key.name()));
}

void conceal_keys(address::Instance& instance, const SecretTexts& texts) {
  conceal_key(instance.key, texts);
  for (address::ModuleStep& step : instance.module.steps) conceal_key(step.key, texts);
}

void conceal_change(plan::Change& change, const Json& resources, const SecretTexts& texts) {
  const Json& places = resources[change.address.config().text()];
  change.before = marked_at(change.before, places, texts);
  change.after = marked_at(change.after, places, texts);
  conceal_keys(change.address, texts);
  if (change.moved_from) conceal_keys(*change.moved_from, texts);
  if (change.import_id) change.import_id = texts.masked(*change.import_id);
  change.generated_config = texts.masked(change.generated_config);
}

}  // namespace

void note_secret_places(plan::Plan& plan, const SecretPlaces& places) {
  const Value note = Value::object({{"format", Value::integer(1)},
                                    {"variables", places.variables},
                                    {"resources", places.resources},
                                    {"outputs", places.outputs}});
  plan.origin.files[secrets_note] = value_to_json(note, note.type());
}

std::optional<plan::Plan> concealed(const plan::Plan& plan, SecretTexts more) {
  if (more.empty() && !plan.origin.files.contains(secrets_note)) return std::nullopt;
  const JsonDocument note = noted_places(plan);
  const Json& places = note.root();
  SecretTexts texts = std::move(more);
  plan::Plan shown = plan;
  for (const auto& [name, value] : plan.variables)
    texts.add(marked_at(value, places["variables"][name], {}));
  for (auto& [name, value] : shown.variables)
    value = marked_at(value, places["variables"][name], texts);
  for (plan::Change& change : shown.changes) conceal_change(change, places["resources"], texts);
  for (plan::Change& change : shown.drift) conceal_change(change, places["resources"], texts);
  for (plan::RelevantAttribute& each : shown.relevant_attributes)
    conceal_keys(each.resource, texts);
  for (plan::OutputChange& output : shown.outputs) {
    const Value both = Value::tuple({output.before, output.after});
    if (has(marked_at(both, places["outputs"][output.name], texts).deep_marks(), Marks::sensitive))
      output.sensitive = true;
  }
  return shown;
}

std::set<std::string> concealed_outputs(const plan::Plan& plan) {
  const JsonDocument note = noted_places(plan);
  std::set<std::string> names;
  for (const Json& output : note.root()["outputs"].children()) names.emplace(output.key());
  return names;
}

}  // namespace loam::project
