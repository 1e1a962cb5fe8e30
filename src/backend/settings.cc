#include "backend/settings.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>

#include "backend/local.h"
#include "base/file.h"
#include "base/strings.h"
#include "base/text_input.h"
#include "hcl/parse.h"
#include "value/convert.h"
#include "value/json_codec.h"

namespace loam::backend {
namespace {

bool check_backend_type(const std::string& type, std::string_view summary, const Range& range,
                        Diagnostics& diagnostics) {
  if (type == "local") return true;
  const std::vector<std::string> known{"azurerm", "cloud",  "consul",     "cos",   "gcs",
                                       "http",    "inmem",  "kubernetes", "local", "oss",
                                       "pg",      "remote", "s3"};
  if (std::find(known.begin(), known.end(), type) != known.end()) {
    diagnostics.error("backend-unsupported"_code, std::string(summary))
        .at(range)
        .because(fmt::format("Loam does not support the {} backend, only \"local\".", quote(type)))
        .fix("Go on using OpenTofu for this state, or move it to the local backend.");
  } else {
    diagnostics.error("backend-unknown"_code, std::string(summary))
        .at(range)
        .because(fmt::format("There is no backend named {}.", quote(type)))
        .fix(did_you_mean(type, known, "Loam has the backend \"local\"."));
  }
  return false;
}

std::vector<std::string> setting_names(const Settings& settings) {
  std::vector<std::string> names;
  for (const TypeAttribute& each : settings.values.type().attributes()) names.push_back(each.name);
  return names;
}

/// The failure is a whole sentence.
std::optional<Failure> assign_setting(Settings& settings, std::string_view name,
                                      const Value& given) {
  const Type shape = settings.values.type();
  const TypeAttribute* setting = shape.find_attribute(name);
  if (setting == nullptr) {
    return Failure{fmt::format("The {} backend has no setting {}; it has {}.", quote(settings.type),
                               quote(name), join(setting_names(settings), " and "))};
  }
  if (!given.is_wholly_known()) {
    return Failure{fmt::format("The setting {} must be known before planning.", quote(name))};
  }
  auto value = convert(given, setting->type);
  if (!value) return Failure{fmt::format("The setting {}: {}.", quote(name), value.error().text())};
  if (*value == Value::string("")) {
    return Failure{fmt::format("The setting {} is empty; leave it out instead.", quote(name))};
  }
  std::vector<Value> values(settings.values.elements().begin(), settings.values.elements().end());
  values[static_cast<std::size_t>(setting - shape.attributes().data())] = *std::move(value);
  settings.values = Value::object(shape, std::move(values));
  return std::nullopt;
}

void assign_from_body(Settings& settings, const hcl::Body& body, const hcl::Scope* scope,
                      Diagnostics& diagnostics) {
  hcl::BodyRules rules;
  for (const TypeAttribute& each : settings.values.type().attributes()) {
    rules.attributes.push_back({each.name});
  }
  const hcl::Content content = body.content(rules, diagnostics);
  for (const hcl::Attribute& attribute : content.attributes) {
    const std::size_t errors = diagnostics.error_count();
    const Value value = scope != nullptr
                            ? hcl::evaluate(*attribute.expression, *scope, diagnostics)
                            : hcl::evaluate_constant(*attribute.expression, diagnostics);
    if (diagnostics.error_count() != errors) continue;
    if (value.deep_marks() != Marks::none) {
      diagnostics.error("backend-sensitive"_code, "Backend config contains sensitive values")
          .at(attribute.range)
          .because("Backend settings are kept in plain text, in the data directory and in plans.")
          .fix("Use a value that is neither sensitive nor ephemeral.");
    } else if (auto failure = assign_setting(settings, attribute.name, value)) {
      diagnostics.error("backend-bad-value"_code, "Incorrect attribute value type")
          .at(attribute.range)
          .because(std::move(failure->message));
    }
  }
}

std::nullopt_t refuse_backend_settings(std::string cause, Diagnostics& diagnostics) {
  diagnostics.error("backend-bad-settings"_code, "Invalid backend configuration")
      .because(std::move(cause));
  return std::nullopt;
}

}  // namespace

std::string Settings::json() const { return value_to_json(values, values.type()); }

std::uint64_t Settings::hash() const {
  std::string text = fmt::format("<{};<", quote(type));
  for (const Value& value : values.elements()) {
    text += (value.is_null() ? "~" : quote(value.as_string())) + ';';
  }
  text += ">;>";
  return ::crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

Settings default_settings() {
  const Value unset = Value::null(Type::string());
  return {"local", Value::object({{"path", unset}, {"workspace_dir", unset}})};
}

std::optional<Settings> read_declaration(const Declaration& declared, std::string_view summary,
                                         Diagnostics& diagnostics) {
  if (!check_backend_type(declared.type, summary, declared.range, diagnostics)) return std::nullopt;
  const std::size_t errors = diagnostics.error_count();
  Settings settings = default_settings();
  assign_from_body(settings, *declared.body, declared.scope, diagnostics);
  return diagnostics.error_count() == errors ? std::optional(settings) : std::nullopt;
}

std::optional<Settings> override_settings(Settings settings, const Site& site,
                                          const Declaration& declared,
                                          const std::vector<std::string>& overrides,
                                          Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  for (const std::string& item : overrides) {
    if (item.empty()) continue;  // Only says to forget the settings of the last `init`.
    if (const std::size_t equals = item.find('='); equals != std::string::npos) {
      const std::string_view name = trim(std::string_view(item).substr(0, equals));
      if (auto failure = assign_setting(settings, name, Value::string(item.substr(equals + 1)))) {
        diagnostics.error("backend-bad-argument"_code, "Invalid backend configuration argument")
            .because(std::move(failure->message))
            .fix("Correct the -backend-config option.");
      }
    } else if (auto source = read_source(resolve_path(site.directory, item), item, diagnostics)) {
      const hcl::File file = hcl::parse_file(std::move(source), diagnostics);
      if (diagnostics.error_count() != errors) continue;
      assign_from_body(settings, *file.body, declared.scope, diagnostics);
    }
  }
  return diagnostics.error_count() == errors ? std::optional(settings) : std::nullopt;
}

std::optional<Settings> settings_from_value(const std::string& type, const Value& values,
                                            Diagnostics& diagnostics) {
  if (!check_backend_type(type, "Invalid backend configuration", {}, diagnostics)) {
    return std::nullopt;
  }
  if (!values.is_null() && !values.type().is_keyed()) {
    return refuse_backend_settings("The settings must be an object or a map.", diagnostics);
  }
  Settings settings = default_settings();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (auto failure = assign_setting(settings, values.key(i), values.at(i).deep_unmarked())) {
      return refuse_backend_settings(std::move(failure->message), diagnostics);
    }
  }
  return settings;
}

std::optional<Settings> settings_from_json(const std::string& type, std::string_view json,
                                           Diagnostics& diagnostics) {
  if (const auto document = JsonDocument::parse(json)) {
    if (const auto values = implied_value_from_json(document->root())) {
      return settings_from_value(type, *values, diagnostics);
    }
  }
  return refuse_backend_settings("The saved settings are not valid JSON.", diagnostics);
}

std::optional<Selection> open_backend(const Site& site, const Settings& settings,
                                      const std::string& workspace, const StateFlags& flags,
                                      Diagnostics& diagnostics) {
  if (!check_workspace_name(workspace, diagnostics)) return std::nullopt;
  LocalSettings local{std::string(settings.values.get("path").as_string()),
                      std::string(settings.values.get("workspace_dir").as_string())};
  return Selection{site.directory, settings.type, settings.json(), workspace,
                   make_local_backend(site.directory, std::move(local), flags)};
}

}  // namespace loam::backend
