#include "render/plan.h"

#include <algorithm>

#include "base/version.h"
#include "render/changes.h"
#include "render/counts.h"
#include "render/json/parts.h"
#include "render/objects.h"
#include "value/json_codec.h"

namespace loam::render {
namespace {

using Listed = std::vector<const plan::Change*>;

void write_path(JsonWriter& out, const Path& path) {
  out.begin_array();
  for (const PathStep& step : path) write_known(out, step.key);
  out.end_array();
}

void write_variables(JsonWriter& out, const plan::Plan& plan, const config::Config* config) {
  std::map<std::string, Value> values = plan.variables;
  if (config != nullptr) {
    for (const auto& [name, variable] : config->module->variables) {
      if (variable.default_value) values.try_emplace(name, *variable.default_value);
    }
  }
  if (values.empty()) return;
  out.key("variables").begin_object();
  for (const auto& [name, value] : values) {
    write_known(out.key(name).begin_object().key("value"), value);
    out.end_object();
  }
  out.end_object();
}

void write_planned_outputs(JsonWriter& out, const plan::Plan& plan) {
  const auto remains = [](const plan::OutputChange& output) {
    return output.action != plan::Action::destroy;
  };
  if (std::ranges::none_of(plan.outputs, remains)) return;
  out.key("outputs").begin_object();
  for (const plan::OutputChange& output : plan.outputs) {
    if (!remains(output)) continue;
    out.key(output.name).begin_object().key("sensitive").boolean(output.sensitive);
    if (output.after.is_wholly_known()) {
      write_type(out.key("type"), output.after.type());
      write_known(out.key("value"), output.after);
    }
    out.end_object();
  }
  out.end_object();
}

void write_planned_resource(JsonWriter& out, const plan::Change& change,
                            const plan::Schemas& schemas) {
  out.begin_object().key("address").string(change.address.text());
  write_instance_name(out, change.address, change.provider.provider);
  out.key("schema_version")
      .integer(schemas.find(change.provider.provider, change.address.resource).version);
  if (std::ranges::any_of(change.after.elements(), &Value::is_known)) {
    write_known(out.key("values"), change.after);
  }
  write_sensitive_mask(
      out.key("sensitive_values"),
      change.configured_secrets
          ? mark_paths(change.after.deep_unmarked(), *change.configured_secrets, Marks::sensitive)
          : change.after);
  out.end_object();
}

void write_planned_values(JsonWriter& out, const plan::Plan& plan, const Listed& changes) {
  write_planned_outputs(out.begin_object(), plan);
  ModuleTree tree;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (changes[i]->action != plan::Action::destroy && changes[i]->deposed.empty()) {
      tree.add(changes[i]->address.module, i);
    }
  }
  tree.write(out.key("root_module"),
             [&](std::size_t i) { write_planned_resource(out, *changes[i], plan.schemas); });
  out.end_object();
}

void write_transition(JsonWriter& out, plan::Action action, const Value& before,
                      const Value& after) {
  write_actions(out.key("actions"), action);
  write_known(out.key("before"), before);
  if (after.is_known()) write_known(out.key("after"), after);
}

void write_change(JsonWriter& out, const plan::Change& change) {
  write_transition(out.begin_object(), change.action, change.before, change.after);
  if (change.after.is_wholly_known()) {
    out.key("after_unknown").begin_object().end_object();
  } else {
    write_unknown_mask(out.key("after_unknown"), change.after);
  }
  write_sensitive_mask(out.key("before_sensitive"), change.before);
  write_sensitive_mask(out.key("after_sensitive"), change.after);
  if (!change.replace_paths.empty()) {
    out.key("replace_paths").begin_array();
    for (const Path& path : change.replace_paths) write_path(out, path);
    out.end_array();
  }
  write_import(out, change);
  out.end_object();
}

void write_bare_change(JsonWriter& out, const plan::Change& change) {
  write_actions(out.begin_object().key("actions"), change.action);
  out.end_object();
}

void write_changes(JsonWriter& out, std::string_view key, const Listed& changes, bool withheld) {
  if (changes.empty()) return;
  out.key(key).begin_array();
  for (const plan::Change* change : changes) {
    out.begin_object().key("address").string(change->address.text());
    if (change->moved_from) out.key("previous_address").string(change->moved_from->text());
    write_unless_empty(out, "module_address", change->address.module.text());
    write_instance_name(out, change->address, change->provider.provider);
    write_unless_empty(out, "deposed", change->deposed);
    (withheld ? write_bare_change : write_change)(out.key("change"), *change);
    write_unless_empty(out, "action_reason", reason_name(change->reason));
    out.end_object();
  }
  out.end_array();
}

void write_output_changes(JsonWriter& out, const plan::Plan& plan) {
  if (plan.outputs.empty()) return;
  out.key("output_changes").begin_object();
  for (const plan::OutputChange& output : plan.outputs) {
    if (values_withheld(plan)) {
      write_bare_change(out.key(output.name), {.action = output.action});
      continue;
    }
    write_transition(out.key(output.name).begin_object(), output.action, output.before,
                     output.after);
    if (output.after.is_wholly_known()) {
      out.key("after_unknown").boolean(false);
    } else {
      write_unknown_mask(out.key("after_unknown"), output.after);
    }
    out.key("before_sensitive").boolean(output.sensitive);
    out.key("after_sensitive").boolean(output.sensitive).end_object();
  }
  out.end_object();
}

void write_prior_state(JsonWriter& out, const plan::Plan& plan) {
  if (plan.prior_state.empty()) return;
  // An object that a targeted plan did not visit was not upgraded, and may not fit today's schema.
  // The plan's changes do not depend on it, so that is no reason to show nothing.
  Diagnostics unfit;
  write_state(out.key("prior_state"), plan.prior_state, plan.schemas, unfit);
}

void write_relevant_attributes(JsonWriter& out, const plan::Plan& plan) {
  if (plan.relevant_attributes.empty()) return;
  out.key("relevant_attributes").begin_array();
  for (const plan::RelevantAttribute& relevant : plan.relevant_attributes) {
    out.begin_object().key("resource").string(relevant.resource.text());
    write_path(out.key("attribute"), relevant.path);
    out.end_object();
  }
  out.end_array();
}

std::string plan_document(const plan::Plan& plan, const config::Config* config) {
  Listed changes = listed_changes(plan.changes);
  std::erase_if(changes, [](const plan::Change* change) {
    const bool vanished = change->action == plan::Action::no_op && change->before.is_null();
    return vanished || (change->has_effect() && !is_shown(*change));
  });
  Listed drift = listed_changes(plan.drift);
  std::erase_if(drift, [&](const plan::Change* change) {
    return change->action == plan::Action::no_op && plan.mode != plan::Mode::refresh_only;
  });

  JsonWriter out;
  out.begin_object().key("format_version").string("1.2");
  out.key("terraform_version").string(compatible_version);
  const bool withheld = values_withheld(plan);
  write_if_true(out, "values_withheld", withheld);
  write_variables(out, plan, config);
  if (!withheld) write_planned_values(out.key("planned_values"), plan, changes);
  write_changes(out, "resource_drift", drift, withheld);
  write_changes(out, "resource_changes", changes, withheld);
  write_output_changes(out, plan);
  if (!withheld) write_prior_state(out, plan);
  if (config != nullptr) write_configuration(out.key("configuration"), *config, &plan.schemas);
  write_relevant_attributes(out, plan);
  write_checks(out, plan.checks);
  out.key("timestamp").string(plan.timestamp).key("errored").boolean(plan.errored);
  return out.end_object().take() + "\n";
}

}  // namespace

std::string plan_json(const plan::Plan& plan, const config::Config& config) {
  return plan_document(plan, values_withheld(plan) ? nullptr : &config);
}

std::string plan_json(const plan::Plan& plan) { return plan_document(plan, nullptr); }

}  // namespace loam::render
