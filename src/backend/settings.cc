#include "backend/settings.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "backend/kinds/kind.h"
#include "backend/notices.h"
#include "backend/settings_value.h"
#include "backend/supervised.h"
#include "base/file.h"
#include "base/links.h"
#include "base/strings.h"
#include "base/text_input.h"
#include "hcl/parse.h"
#include "schema/decoder.h"
#include "value/json_codec.h"
#include "value/set_order.h"

namespace loam::backend {
namespace {

/// With nothing set.
std::optional<Settings> blank_settings(const std::string& type, std::string_view summary,
                                       const Range& range, Diagnostics& diagnostics) {
  if (const auto kind = find_kind(type)) {
    const schema::BlockPtr shape = kind->settings.build();
    return Settings{type, shape, shape->empty_value(), {range}};
  }
  constexpr std::array<std::string_view, 9> of_other_engines{
      "artifactory", "cos", "etcd", "etcdv3", "inmem", "manta", "oci", "oss", "swift"};
  std::vector<std::string> names = kind_names();
  std::erase(names, "cloud");  // That one is a block of its own.
  const std::string offer = fmt::format("Loam has these backends: {}.", join(names, ", "));
  if (std::ranges::find(of_other_engines, type) != of_other_engines.end()) {
    diagnostics.error("backend-unsupported"_code, std::string(summary))
        .at(range)
        .because(fmt::format("Loam does not support the {} backend.", quote(type)))
        .fix("Move the state to another one with the engine that wrote it. " + offer);
  } else {
    diagnostics.error("backend-unknown"_code, std::string(summary))
        .at(range)
        .because(fmt::format("There is no backend named {}.", quote(type)))
        .fix(did_you_mean(type, names, offer));
  }
  return std::nullopt;
}

void replace_setting(Settings& settings, std::string_view name, Value value) {
  const Type shape = settings.values.type();
  std::vector<Value> values(settings.values.elements().begin(), settings.values.elements().end());
  values[static_cast<std::size_t>(shape.find_attribute(name) - shape.attributes().data())] =
      std::move(value);
  settings.values = Value::object(shape, std::move(values));
}

/// The settings that a body sets, each with its place.
std::map<std::string, Range> written_settings(const hcl::Body& body, const schema::Block& shape) {
  hcl::BodyRules rules;
  for (const schema::Attribute& each : shape.attributes) rules.attributes.push_back({each.name});
  for (const schema::NestedBlock& each : shape.blocks) rules.blocks.push_back({each.name});
  Diagnostics reported_by_the_decoder;
  const hcl::Content content = body.partial_content(rules, reported_by_the_decoder);
  std::map<std::string, Range> written;
  for (const hcl::Attribute& each : content.attributes) written.emplace(each.name, each.range);
  for (const hcl::Block& each : content.blocks) written.emplace(each.type, each.header);
  return written;
}

/// Keeps the place of a problem, without the line of source that a view would show.
void hide_source(Diagnostic& problem) {
  if (problem.range) problem.detail += fmt::format(" This is at {}.", problem.range.place());
  problem.range = problem.context = {};
  problem.values.clear();
}

bool share_a_line(const Range& a, const Range& b) {
  if (!a || a.file != b.file) return false;
  const auto line = [&](std::uint32_t offset) { return a.file->position(offset).line; };
  return line(a.begin) <= line(b.end) && line(b.begin) <= line(a.end);
}

/// Notes where messages may point: only at lines that are known to hold no secret.
void note_places(Settings& settings, const std::map<std::string, Range>& written) {
  const auto is_safe = [&](const Range& range) {
    return std::ranges::none_of(written, [&](const auto& other) {
      return is_secret_setting(*settings.shape, other.first) && share_a_line(range, other.second);
    });
  };
  if (!is_safe(settings.places.block)) settings.places.block = {};
  for (const auto& [name, range] : written) {
    settings.places.settings[name] = is_safe(range) ? range : settings.places.block;
  }
}

void report_without_secrets(Diagnostics problems, const Settings& settings,
                            Diagnostics& diagnostics) {
  for (Diagnostic& problem : problems) {
    const auto holds_it = [&](const auto& place) {
      return place.second.file == problem.range.file && place.second.begin <= problem.range.begin &&
             problem.range.end <= place.second.end;
    };
    if (settings.shape->has_sensitive && std::ranges::none_of(settings.places.settings, holds_it)) {
      hide_source(problem);
    }
  }
  diagnostics.append(std::move(problems));
}

/// A secret without its quotes is read as a reference, which the message about it would name.
void hide_unquoted_secrets(Diagnostics& problems, const schema::Block& shape,
                           const std::map<std::string, Range>& written) {
  for (Diagnostic& problem : problems) {
    for (const auto& [name, range] : written) {
      const bool inside = problem.range.file == range.file && range.begin <= problem.range.begin &&
                          problem.range.end <= range.end;
      if (!inside || !is_secret_setting(shape, name)) continue;
      const std::string_view text = problem.range.text();
      if (text.starts_with("var.") || text.starts_with("local.")) continue;
      problem.detail = fmt::format(
          "The value of {} cannot be read. It is secret, so it is not shown.", quote(name));
      problem.remedy = "Write it in double quotes.";
    }
  }
}

void assign_from_body(Settings& settings, const hcl::Body& body, const hcl::Scope* scope,
                      Diagnostics& diagnostics) {
  const std::map<std::string, Range> written = written_settings(body, *settings.shape);
  note_places(settings, written);
  const hcl::Scope constants;
  Diagnostics problems;
  const Value values = schema::Decoder(body, without_requirements(*settings.shape), problems)
                           .evaluate(scope != nullptr ? *scope : constants, problems);
  hide_unquoted_secrets(problems, *settings.shape, written);
  const bool decoded = !problems.has_errors();
  for (const auto& [name, range] : written) {
    if (!decoded) break;
    const Value value = values.get(name);
    if (value.deep_marks() != Marks::none) {
      problems.error("backend-sensitive"_code, "Backend config contains sensitive values")
          .at(body.missing_item_range())
          .because(fmt::format("The setting {} at {} would be kept in plain text, in the data "
                               "directory and in plans.",
                               quote(name), range.place()))
          .fix("Give a secret through the backend's environment variable instead.");
    } else if (!value.is_wholly_known()) {
      problems.error("backend-bad-value"_code, "Invalid backend configuration")
          .at(range)
          .because(fmt::format("The setting {} must be known before planning.", quote(name)));
    } else {
      replace_setting(settings, name, value);
    }
  }
  report_without_secrets(std::move(problems), settings, diagnostics);
}

/// A setting that is no string, number or boolean is given as an expression.
ValueResult read_setting_argument(const schema::Block& shape, const std::string& name,
                                  std::string text) {
  const schema::Attribute* attribute = shape.find_attribute(name);
  if (shape.find_block(name) != nullptr) {
    return ValueError{{}, quote(name) + " is a block, which only a file can give"};
  }
  Value given = Value::string(text);
  if (attribute != nullptr && !attribute->type.is_primitive()) {
    Diagnostics problems;  // They would quote the text, which may be a secret.
    const hcl::File file =
        hcl::parse_expression(std::make_shared<SourceFile>(name, std::move(text)), problems);
    given = hcl::evaluate_constant(*file.expression, problems);
    if (problems.has_errors()) return ValueError{{}, quote(name) + " needs a constant expression"};
  }
  auto all = fit_settings(Value::object({{name, given}}), shape);
  return all ? ValueResult(all->get(name)) : all;
}

void assign_from_argument(Settings& settings, std::string_view item, Diagnostics& diagnostics) {
  const std::size_t equals = item.find('=');
  const std::string name(trim(item.substr(0, equals)));
  auto value = read_setting_argument(*settings.shape, name, std::string(item.substr(equals + 1)));
  if (value) {
    replace_setting(settings, name, *std::move(value));
    settings.places.settings.erase(name);
    return;
  }
  diagnostics.error("backend-bad-argument"_code, "Invalid backend configuration argument")
      .because(fmt::format("For the {} backend, {}.", quote(settings.type), value.error().text()))
      .fix("Correct the -backend-config option.");
}

std::nullopt_t refuse_backend_settings(std::string cause, Diagnostics& diagnostics) {
  diagnostics.error("backend-bad-settings"_code, "Invalid backend configuration")
      .because(std::move(cause));
  return std::nullopt;
}

std::shared_ptr<Backend> make_backend(const Settings& settings, const Context& context,
                                      Diagnostics& diagnostics) {
  const SettingsReader::Locator locate = [&](std::string_view name) {
    const auto found = settings.places.settings.find(name);
    return found == settings.places.settings.end() ? settings.places.block : found->second;
  };
  const SettingsReader reader(settings.values, context.environment, locate, diagnostics);
  for (const schema::Attribute& each : settings.shape->attributes) {
    if (each.required && !reader.has(each.name)) std::ignore = reader.required_text(each.name);
  }
  if (reader.failed()) return nullptr;
  try {
    auto backend = find_kind(settings.type).value().open(reader, context);
    return reader.failed() ? nullptr : backend;
  } catch (const std::runtime_error& error) {
    diagnostics.error("backend-not-opened"_code, "Failed to configure the backend")
        .at(settings.places.block)
        .because(failure_sentence(error));
    return nullptr;
  }
}

}  // namespace

std::string Settings::json() const { return value_to_json(values, values.type()); }

std::uint64_t Settings::hash() const {
  const std::string text = sort_text(Value::tuple({Value::string(type), values}));
  return ::crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

Settings default_settings() {
  Diagnostics none;
  return blank_settings("local", {}, {}, none).value();
}

std::optional<Settings> read_declaration(const Declaration& declared, std::string_view summary,
                                         Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  auto settings = blank_settings(declared.type, summary, declared.range, diagnostics);
  if (settings) assign_from_body(*settings, *declared.body, declared.scope, diagnostics);
  return diagnostics.error_count() == errors ? settings : std::nullopt;
}

std::optional<Settings> override_settings(Settings settings, const Site& site,
                                          const Declaration& declared,
                                          const std::vector<std::string>& overrides,
                                          Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  for (const std::string& item : overrides) {
    if (item.empty()) continue;  // Only says to forget the settings of the last `init`.
    if (item.find('=') != std::string::npos) {
      assign_from_argument(settings, item, diagnostics);
      continue;
    }
    Diagnostics problems;
    if (auto source = read_source(resolve_given_path(site.directory, item), item, problems)) {
      settings.places.files.push_back(source);
      const hcl::File file = hcl::parse_file(std::move(source), problems);
      report_without_secrets(std::move(problems), settings, diagnostics);
      if (diagnostics.error_count() != errors) continue;
      assign_from_body(settings, *file.body, declared.scope, diagnostics);
    } else {
      report_without_secrets(std::move(problems), settings, diagnostics);
    }
  }
  return diagnostics.error_count() == errors ? std::optional(settings) : std::nullopt;
}

void ask_for_required_settings(
    Settings& settings,
    const std::function<std::string(const std::string&, const std::string&)>& ask) {
  for (const schema::Attribute& each : settings.shape->attributes) {
    if (!each.required || each.type != Type::string() || !settings.values.get(each.name).is_null())
      continue;
    std::string answer =
        ask(each.name, fmt::format("The {} backend needs this setting.", quote(settings.type)));
    if (!answer.empty()) replace_setting(settings, each.name, Value::string(std::move(answer)));
  }
}

std::optional<Settings> settings_from_value(const std::string& type, const Value& values,
                                            Diagnostics& diagnostics) {
  auto settings = blank_settings(type, "Invalid backend configuration", {}, diagnostics);
  if (!settings) return std::nullopt;
  auto fitted = values.is_wholly_known()
                    ? fit_settings(values.deep_unmarked(), *settings->shape)
                    : ValueError{{}, "the settings must be known before planning"};
  if (!fitted) {
    return refuse_backend_settings(
        fmt::format("For the {} backend, {}.", quote(type), fitted.error().text()), diagnostics);
  }
  settings->values = *std::move(fitted);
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
  if (Diagnostics problems; !check_workspace_name(workspace, problems)) {
    if (workspace == site.environment.get("TF_WORKSPACE")) {
      for (Diagnostic& problem : problems) problem.summary += " set using TF_WORKSPACE";
    }
    diagnostics.append(std::move(problems));
    return std::nullopt;
  }
  auto backend = make_backend(
      settings, {site.directory, site.environment, site.cancellation, flags, site.find_service},
      diagnostics);
  if (!backend) return std::nullopt;
  if (auto supervisor = Supervisor::of(site.environment, site.directory))
    backend = supervised(std::move(backend), std::move(supervisor));
  return Selection{site.directory, settings.type,      settings.json(),
                   workspace,      std::move(backend), site.cipher};
}

}  // namespace loam::backend
