#include "stack/views/views.h"

#include <fmt/core.h>

#include <optional>
#include <set>

#include "backend/settings.h"
#include "backend/settings_value.h"
#include "base/json.h"
#include "base/strings.h"
#include "config/module_source.h"
#include "render/text.h"
#include "render/value.h"
#include "stack/copy/working_copy.h"
#include "stack/run/settle.h"
#include "value/json_codec.h"

namespace loam::stack {
namespace {

/// Marks what is secret by the place in which it stands.
class SecretFinder {
 public:
  SecretFinder(Session& session, const Unit& unit, const Section& settings) {
    Diagnostics reported_by_runs;
    WorkingCopy copy = WorkingCopy::locate(settings, unit.directory, session.options());
    knows_variables_ = copy.list(session, settings, unit.directory, unit.role, reported_by_runs);
    variables_ = copy.facts(session).secret_variables;
    if (const auto empty = backend::settings_from_value(
            settings.only("remote_state").text("backend"), {}, reported_by_runs))
      backend_ = empty->shape;
  }

  [[nodiscard]] Value hide(const std::string& name, const std::string& key,
                           const Value& value) const {
    if (name == "terraform.source" && value.is_known())
      return Value::string(config::shown_module_source(value.as_string())).marked(value.marks());
    const bool is_secret = name == "iam_web_identity_token" || name == "remote_state.encryption" ||
                           name.ends_with(".env_vars") ||
                           (name == "inputs" && (!knows_variables_ || variables_.contains(key))) ||
                           (name == "remote_state.config" &&
                            (!backend_ || backend::is_secret_setting(*backend_, key)));
    return value.marked(is_secret ? Marks::sensitive : Marks::none);
  }

 private:
  bool knows_variables_ = false;
  std::set<std::string> variables_;
  schema::BlockPtr backend_;
};

void flatten(const Section& section, const std::string& prefix, const SecretFinder* secrets,
             std::vector<ShownSetting>& shown) {
  for (const auto& [own_name, setting] : section.settings) {
    const std::string name = prefix + own_name;
    const auto safe = [&](const std::string& key, const Value& value) {
      return secrets != nullptr ? secrets->hide(name, key, value) : value.deep_unmarked();
    };
    if ((name != "inputs" && name != "remote_state.config") || !setting.value.is_known()) {
      shown.push_back({name, safe("", setting.value), {setting.range}});
      continue;
    }
    for (const auto& [key, value] : members_of(setting.value)) {
      const auto origins = setting.origins.find(key);
      shown.push_back(
          {fmt::format("{}.{}", name, key), safe(key, value),
           origins != setting.origins.end() ? origins->second : std::vector{setting.range}});
    }
  }
  for (const Section& inner : section.sections)
    flatten(inner, prefix + inner.title() + ".", secrets, shown);
}

}  // namespace

std::vector<ShownSetting> shown_settings(RunContext& context, const Unit& unit, bool with_secrets,
                                         Diagnostics& diagnostics) {
  const Section settings = current_settings(context, unit, diagnostics);
  std::optional<SecretFinder> secrets;
  if (!with_secrets) secrets.emplace(context.session, unit, settings);
  std::vector<ShownSetting> shown;
  flatten(settings, "", secrets ? &*secrets : nullptr, shown);
  return shown;
}

std::string settings_text(const std::vector<ShownSetting>& settings) {
  std::string text;
  for (const ShownSetting& setting : settings) {
    std::vector<std::string> places;
    places.reserve(setting.origins.size());
    for (const Range& origin : setting.origins) places.push_back(origin.place());
    text += fmt::format("# {}\n{} = {}\n", join(places, ", "), setting.name,
                        render::value_text(setting.value));
  }
  return render::printable(text);
}

std::string settings_json(const std::vector<ShownSetting>& settings) {
  JsonWriter out;
  out.begin_object().key("format_version").string("1.0").key("settings").begin_object();
  for (const ShownSetting& setting : settings) {
    const bool is_secret = has(setting.value.deep_marks(), Marks::sensitive);
    const Value value = is_secret ? Value() : setting.value;
    out.key(setting.name).begin_object().key("value").raw(value_to_json(value, value.type()));
    out.key("sensitive")
        .boolean(is_secret)
        .key("known")
        .boolean(setting.value.is_wholly_known())
        .key("origins")
        .begin_array();
    for (const Range& origin : setting.origins) {
      out.begin_object()
          .key("file")
          .string(origin.file->name())
          .key("line")
          .integer(origin.file->position(origin.begin).line)
          .end_object();
    }
    out.end_array().end_object();
  }
  return out.end_object().end_object().take() + "\n";
}

}  // namespace loam::stack
