#include "stack/config/reading.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/strings.h"
#include "stack/config/layer.h"
#include "stack/paths.h"
#include "value/convert.h"

namespace loam::stack {
namespace {

/// The names of all that is merged.
std::set<std::string_view> part_names(const Shape& shape) {
  std::set<std::string_view> names;
  for (const Field& field : shape.fields) names.insert(field.name);
  for (const Shape& block : shape.blocks) names.insert(block.type);
  names.erase("locals");
  names.erase("include");
  return names;
}

void add_part(Section& whole, const Section& part) {
  whole.settings.insert(part.settings.begin(), part.settings.end());
  whole.sections.insert(whole.sections.end(), part.sections.begin(), part.sections.end());
}

/// As another file sees it. As with Terragrunt, what is not set is there too: empty if it is a text
/// of the file itself or a kind of labelled block, and otherwise null.
Value exposed_value(const Shape& shape, const Section& section) {
  std::map<std::string, Value> members;
  for (const Field& field : shape.fields) {
    const bool is_empty_text = shape.type.empty() && field.kind == Field::Kind::text;
    members[std::string(field.name)] =
        is_empty_text && !section.has(field.name) ? Value::string("") : section.value(field.name);
  }
  for (const Shape& inner : shape.blocks) {
    std::map<std::string, Value> by_label;
    for (const Section* block : section.all(inner.type))
      by_label[block->label] = exposed_value(inner, *block);
    members[std::string(inner.type)] = inner.labelled ? object_of(by_label) : by_label[""];
  }
  members.erase("include");
  return object_of(members);
}

/// What `chosen` sets wins.
Role role_of(const Section& settings, const Role& chosen) {
  const auto text = [&](const std::string& given, std::string_view name) {
    return given.empty() ? settings.text(name) : given;
  };
  return {text(chosen.arn, "iam_role"), text(chosen.session_name, "iam_assume_role_session_name"),
          text(chosen.web_identity_token, "iam_web_identity_token"),
          chosen.seconds != 0 ? chosen.seconds : settings.count("iam_assume_role_duration")};
}

}  // namespace

Reading::Reading(ReadState& state, const std::string& path, Diagnostics& diagnostics)
    : state_(state),
      diagnostics_(diagnostics),
      directory_(parent_path(path)),
      shape_(file_name(path) == stack_file ? stack_shape() : unit_shape()) {
  state_.open_files.push_back(path);
  for (const Syntax& block : layers_.emplace_back(*this, path, Section()).syntax().blocks) {
    if (block.shape->type == "include") include(block);
  }
}

Reading::~Reading() { state_.open_files.pop_back(); }

void Reading::include(const Syntax& block) {
  const std::size_t errors = diagnostics_.error_count();
  const Section& inclusion = *layers_.front().block("include", block.label);
  if (diagnostics_.error_count() != errors || !inclusion.has("path")) return;
  const std::string path = resolve_path(directory_, inclusion.text("path"));
  if (file_kind(path) != FileKind::regular) {
    diagnostics_.error("missing-include"_code, "Included file not found")
        .at(inclusion.range_of("path"))
        .because(fmt::format("There is no file {}.", quote(state_.session.shown(path))))
        .fix("Give its path from this unit's folder, or find it with find_in_parent_folders.");
    return;
  }
  state_.result.included.insert(path);
  for (const Syntax& nested : layers_.emplace_back(*this, path, inclusion).syntax().blocks) {
    if (nested.shape->type != "include") continue;
    diagnostics_.error("nested-include"_code, "Only one level of includes is allowed")
        .at(nested.range)
        .because(fmt::format("This file is included at {}.", block.range.place()))
        .fix("Include both files from the unit, or read one with read_terragrunt_config.");
  }
}

std::optional<Section> Reading::merged_block(const Layer& asker, std::string_view type,
                                             std::string_view label) const {
  std::optional<Section> whole;
  if (const Section* own = layers_.front().block(type, label)) whole = *own;
  for (auto layer = layers_.rbegin(); layer->is_included(); ++layer) {
    if (layer->merge() == Merge::none && &*layer != &asker) continue;
    const Section* inherited = layer->block(type, label);
    if (inherited == nullptr) continue;
    if (!whole) {
      whole = *inherited;
    } else if (layer->merge() == Merge::deep) {
      whole = merge_sections(*inherited, *whole, Merge::deep);
    }
  }
  return whole;
}

std::optional<Value> Reading::dependency(const Layer& asker, const std::string& name) {
  const std::optional<Section> block = merged_block(asker, "dependency", name);
  if (!block) return std::nullopt;
  const auto [known, is_new] = dependencies_.try_emplace(block->range.place() + name);
  if (is_new) {
    note_needs({.sections = {*block}});
    auto members = members_of(block->as_value());
    const auto& outputs = state_.request.outputs;
    members["outputs"] = outputs ? outputs(*block, state_.diagnostics) : Value::unknown();
    known->second = object_of(members);
  }
  return known->second;
}

std::optional<Value> Reading::feature(const Layer& asker, const std::string& name) {
  const std::optional<Section> block = merged_block(asker, "feature", name);
  const auto& given = state_.session.options().features;
  const auto chosen = given.find(name);
  if (!block && chosen == given.end()) return std::nullopt;
  Value value = block ? block->value("default") : Value();
  if (chosen != given.end()) {
    const ValueResult converted = convert(Value::string(chosen->second), value.type());
    if (!converted && block) {
      refuse_setting(
          "feature." + name, block->range,
          fmt::format("is a {}, which --feature does not give", value.type().friendly_name()),
          diagnostics_);
    }
    value = converted ? *converted : Value::unknown();
  }
  return Value::object({{"name", Value::string(name)}, {"value", value}});
}

std::optional<Value> Reading::values() {
  const std::string path = resolve_path(directory_, values_file);
  if (file_kind(path) != FileKind::regular) return std::nullopt;
  return state_.session.parsed(path, nullptr).constants(diagnostics_);
}

Value Reading::with_results(const Layer& layer, const Section& settings, std::string_view only) {
  auto members = members_of(exposed_value(shape_, settings));
  if (only.empty() || only == "locals") members["locals"] = layer.locals();
  if (&shape_ == &stack_shape()) members["local"] = members["locals"];
  std::map<std::string, Value> dependencies;
  std::map<std::string, Value> features;
  for (const Section& block : settings.sections) {
    if (block.type == "dependency")
      dependencies[block.label] = dependency(layer, block.label).value_or(Value());
    if (block.type == "feature")
      features[block.label] = feature(layer, block.label).value_or(Value());
  }
  members["dependency"] = object_of(dependencies);
  members["feature"] = object_of(features);
  return object_of(members);
}

Value Reading::exposed(const Layer& layer, std::string_view name) {
  Section settings;
  for (const std::string_view part : part_names(shape_)) {
    if (name.empty() || name == part) add_part(settings, layer.part(part));
  }
  return with_results(layer, settings, name);
}

void Reading::note_needs(const Section& settings) {
  const auto note = [&](const Section& block, std::string_view name, const Value& path) {
    if (!path.as_string().empty()) {
      state_.result.needs.push_back({std::string(path.as_string()), block.range_of(name)});
    } else if (!diagnostics_.has_errors()) {
      refuse_setting(name, block.range_of(name),
                     "must name a unit, without the outputs of any dependency", diagnostics_);
    }
  };
  for (const Section* block : settings.all("dependency")) {
    if (!block->value("enabled").is_known() || block->is_on("enabled", true))
      note(*block, "config_path", block->value("config_path"));
  }
  const Section& ordering = settings.only("dependencies");
  const Value paths = ordering.value("paths");
  if (!paths.is_known()) note(ordering, "paths", paths);
  for (const Value& path : paths.elements()) note(ordering, "paths", path);
}

Section Reading::merged() {
  if (diagnostics_.has_errors()) return {};
  for (const Layer& layer : layers_) static_cast<void>(layer.locals());
  const bool is_unit_draft = state_.request.is_draft && state_.open_files.size() == 1;
  const Role& chosen = state_.session.options().role;
  const auto whole = [&](const Layer& layer) {
    Section settings{.range = layer.syntax().range};
    const bool held = state_.holds_programs;
    for (const std::string_view name : part_names(shape_)) {
      state_.holds_programs = held || (is_unit_draft && (name == "inputs" || name == "generate"));
      add_part(settings, layer.part(name));
    }
    state_.holds_programs = held;
    state_.result.roles[layer.path()] = role_of(settings, chosen);
    return settings;
  };
  Section settings = whole(layers_.front());
  for (auto layer = layers_.rbegin(); layer->is_included(); ++layer) {
    if (layer->merge() != Merge::none)
      settings = merge_sections(whole(*layer), settings, layer->merge());
  }
  state_.result.roles[layers_.front().path()] = role_of(settings, chosen);
  note_needs(settings);
  return settings;
}

Value Reading::as_value() {
  const Section settings = merged();
  return with_results(layers_.front(), settings, {});
}

UnitSettings read_unit(Session& session, const ReadRequest& request, Diagnostics& diagnostics) {
  UnitSettings result;
  Diagnostics problems;
  ReadState state{session, request, result, problems};
  result.merged = Reading(state, request.path, problems).merged();
  diagnostics.append(std::move(problems));
  return result;
}

}  // namespace loam::stack
