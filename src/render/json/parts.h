#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/json.h"
#include "config/config.h"
#include "plan/plan.h"

// The pieces that several JSON documents have in common.
namespace loam::render {

/// As in `actions`; a replacement is two of these.
[[nodiscard]] std::string_view action_name(plan::Action action);
/// The array of those.
void write_actions(JsonWriter& out, plan::Action action);
/// Empty for none.
[[nodiscard]] std::string_view reason_name(plan::Reason reason);

void write_unless_empty(JsonWriter& out, std::string_view key, std::string_view text);
void write_unless_empty(JsonWriter& out, std::string_view key,
                        const std::vector<std::string>& texts);
void write_if_true(JsonWriter& out, std::string_view key, bool truth);

/// Plain JSON. An unknown is left out of an object, and null anywhere else.
void write_known(JsonWriter& out, const Value& value);
/// The value's shape with `true` at each unknown part, or at each sensitive part.
void write_unknown_mask(JsonWriter& out, const Value& value);
void write_sensitive_mask(JsonWriter& out, const Value& value);

/// The members from `mode` to `provider_name`.
void write_instance_name(JsonWriter& out, const address::Instance& address,
                         const address::Provider& provider);
/// The members `importing` and `generated_config`, where the change has them.
void write_import(JsonWriter& out, const plan::Change& change);

/// Nests resources in `root_module` and its `child_modules`.
class ModuleTree {
 public:
  /// `resource` is the number that `write` passes back.
  void add(const address::ModuleInstance& module, std::size_t resource);
  void write(JsonWriter& out, const std::function<void(std::size_t)>& write_resource) const;

 private:
  std::string address_;
  std::vector<std::size_t> resources_;
  std::map<address::ModuleStep, std::unique_ptr<ModuleTree>> children_;
};

/// The member `checks`, if there are any.
void write_checks(JsonWriter& out, const std::vector<state::CheckResult>& checks);
/// An object that does not fit its schema is an error, and is listed without its values.
void write_state(JsonWriter& out, const state::State& state, const plan::Schemas& schemas,
                 Diagnostics& diagnostics);
void write_configuration(JsonWriter& out, const config::Config& config,
                         const plan::Schemas* schemas);

}  // namespace loam::render
