#include "server/worker/plans/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/hash.h"
#include "project/concealment.h"
#include "render/counts.h"
#include "render/diff/data_secrets.h"
#include "render/json/parts.h"
#include "render/run/words.h"

namespace loam::server::worker {
namespace {

using plan::Action;

Value with_secret_numbers_marked(const Value& value, const Secrets& secrets) {
  return transform(value, [&](const Path&, const Value& part) {
    if (!part.is(TypeKind::number) || !part.is_present()) return part;
    JsonWriter digits;
    render::write_known(digits, part);
    return secrets.appear_in(digits.text()) ? part.marked(Marks::sensitive) : part;
  });
}

/// Sensitive parts are null, and their paths are added to `hidden`.
void write_public(JsonWriter& out, const Value& value, Path& path,
                  std::vector<std::string>& hidden) {
  if (value.is_sensitive()) {
    hidden.push_back(path_text(path).substr(1));
    out.null();
  } else if (!has(value.deep_marks(), Marks::sensitive)) {
    render::write_known(out, value);
  } else {
    const bool is_keyed = value.type().is_keyed();
    is_keyed ? out.begin_object() : out.begin_array();
    for (std::size_t i = 0; i < value.size(); ++i) {
      if (is_keyed) out.key(value.key(i));
      path.push_back(step_to(value, i));
      write_public(out, value.elements()[i], path, hidden);
      path.pop_back();
    }
    is_keyed ? out.end_object() : out.end_array();
  }
}

RawJson public_json(const std::string& name, const Value& value, std::vector<std::string>& hidden) {
  JsonWriter out;
  Path path{PathStep::attribute(name)};
  write_public(out, value, path, hidden);
  return {out.take()};
}

/// On their first refresh, many providers turn a null into an empty value.
bool is_unset(const Value& value) {
  if (!value.is_known()) return false;
  if (value.is(TypeKind::string)) return value.as_string().empty();
  return value.is_null() || (value.type().is_collection() && value.size() == 0);
}

std::vector<PropertyChange> changed_properties(const plan::Change& change) {
  Value old_object = change.before;
  Value new_object = change.after;
  render::hide_copied_secrets(change.provider.provider, change.address.resource, old_object,
                              new_object);
  const Value& shape = new_object.is_present() ? new_object : old_object;
  std::vector<PropertyChange> properties;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    PropertyChange property{.path = std::string(shape.key(i))};
    Value before = old_object.get(property.path);
    Value after = new_object.get(property.path);
    if (before.deep_unmarked() == after.deep_unmarked() || (is_unset(before) && is_unset(after)))
      continue;
    // What is secret on one side is likely to be on the other.
    const std::vector<Path> secret_after = marked_paths(after, Marks::sensitive);
    after = mark_paths(after, marked_paths(before, Marks::sensitive), Marks::sensitive);
    if (!before.is_null()) before = mark_paths(before, secret_after, Marks::sensitive);
    property.before = public_json(property.path, before, property.before_sensitive_paths);
    property.after = public_json(property.path, after, property.after_sensitive_paths);
    property.after_unknown = !after.is_wholly_known();
    properties.push_back(std::move(property));
  }
  return properties;
}

Intent intent_of(Action action) {
  if (plan::is_replace(action)) return Intent::recreate;
  if (action == Action::create) return Intent::create;
  if (action == Action::update) return Intent::update;
  return action == Action::destroy ? Intent::destroy : Intent::unchanged;
}

std::vector<std::string> action_names(Action action) {
  if (action == Action::delete_then_create) return {"delete", "create"};
  if (action == Action::create_then_delete) return {"create", "delete"};
  return {std::string(render::action_name(action))};
}

TerraformInfo describe_change(const plan::Change& change, const std::string& unit,
                              const Secrets& secrets) {
  TerraformInfo info = describe_object(change.address, change.provider, unit, secrets);
  info.address = secrets.masked(render::object_name(change.address, change.deposed));
  if (const Value id = change.before.get("id"); !id.is_sensitive()) info.id = id.as_string();
  return info;
}

}  // namespace

void conceal_secrets(plan::Plan& plan, const Secrets& secrets) {
  if (std::optional<plan::Plan> shown = project::concealed(plan, secrets.texts()))
    plan = *std::move(shown);
  // That looks only at strings, but a variable of the environment may become a number.
  if (secrets.texts().empty()) return;
  for (std::vector<plan::Change>* changes : {&plan.changes, &plan.drift}) {
    for (plan::Change& change : *changes) {
      change.before = with_secret_numbers_marked(change.before, secrets);
      change.after = with_secret_numbers_marked(change.after, secrets);
    }
  }
  for (plan::OutputChange& output : plan.outputs) {
    const Value both =
        with_secret_numbers_marked(Value::tuple({output.before, output.after}), secrets);
    output.sensitive = output.sensitive || has(both.deep_marks(), Marks::sensitive);
  }
}

void Changes::add(const plan::Plan& plan, const std::string& unit, const Secrets& secrets) {
  const render::Counts planned = render::Counts::of(plan);
  counts.add += planned.added;
  counts.change += planned.changed;
  counts.destroy += planned.destroyed;
  counts.other += planned.imported + planned.forgotten;
  counts.other += std::ranges::count_if(
      plan.outputs, [](const plan::OutputChange& each) { return each.action != Action::no_op; });

  for (const plan::Change& change : plan.changes) {
    if (change.address.resource.mode != address::Mode::managed || !change.has_effect()) continue;
    if (change.moved_from && *change.moved_from != change.address) ++counts.other;
    ResourceChange record{.terraform_info = describe_change(change, unit, secrets),
                          .intent = intent_of(change.action)};
    record.terraform_info.actions = action_names(change.action);
    if (change.action != Action::forget) record.property_changes = changed_properties(change);
    resources.push_back(std::move(record));
  }
  for (const plan::Change& change : plan.drift) {
    if (change.address.resource.mode != address::Mode::managed) continue;
    ResourceDrift record{.terraform_info = describe_change(change, unit, secrets),
                         .property_drifts = changed_properties(change)};
    if (record.property_drifts.empty() && change.action != Action::destroy) continue;
    ++counts.drift;
    drifts.push_back(std::move(record));
  }
}

TerraformInfo describe_object(const address::Instance& address,
                              const address::ProviderConfig& provider, const std::string& unit,
                              const Secrets& secrets) {
  return {.address = secrets.masked(address.text()),
          .unit = unit,
          .type = address.resource.type,
          .resource_name = address.resource.name,
          .provider = provider.provider.text()};
}

std::string output_name(const std::string& unit, const std::string& name) {
  return unit.empty() ? name : fmt::format("{}/{}", unit, name);
}

std::string member_name(std::string_view run, std::string_view collection,
                        const TerraformInfo& object) {
  const std::string id = to_hex(digest(Digest::sha256, object.unit + '\n' + object.address));
  return fmt::format("{}/{}/o-{}", run, collection, id.substr(0, 16));
}

}  // namespace loam::server::worker
