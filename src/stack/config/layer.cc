#include "stack/config/layer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/file.h"
#include "base/limits.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "stack/paths.h"

namespace loam::stack {
namespace {

const Syntax& syntax_of(Reading& reading, const std::string& path) {
  const ParsedFile& parsed = reading.state().session.parsed(path, &reading.shape());
  reading.diagnostics().append(parsed.problems);
  reading.state().result.files_read.insert(path);
  return parsed.syntax;
}

void note_input_origins(const hcl::Attribute& attribute, Setting& inputs) {
  for (const auto& [key, member] : members_of(inputs.value))
    inputs.origins[key] = {attribute.name_range};
  for (const hcl::Pair& pair :
       hcl::as_map(*attribute.expression).value_or(std::vector<hcl::Pair>())) {
    const std::string key = literal_key(pair);
    if (inputs.origins.contains(key)) inputs.origins[key] = {hcl::range_of(*pair.key)};
  }
}

/// `config_path` may name the unit's file.
Value unit_folder(const std::string& base, const Value& written) {
  if (written.as_string().empty()) return written;
  const std::string path = os::real_path(resolve_path(base, written.as_string()));
  return Value::string(path == unit_file_in(parent_path(path)) ? parent_path(path) : path);
}

void anchor_paths(const std::string& base, Section& section) {
  if (section.has("config_path")) {
    section.settings["config_path"].value = unit_folder(base, section.value("config_path"));
  }
  if (const Value paths = section.value("paths"); paths.is_present()) {
    std::vector<Value> folders;
    for (const Value& path : paths.elements()) folders.push_back(unit_folder(base, path));
    section.settings["paths"].value = paths.with_elements(std::move(folders));
  }
}

/// False, with an error, if the traversal names an output that the dependency lacks.
bool check_output(const hcl::Traversal& traversal, const Value& dependency,
                  Diagnostics& diagnostics) {
  const auto& steps = traversal.steps;
  const Value outputs = dependency.get("outputs");
  if (steps.size() < 4 || steps[2].name() != "outputs" || !outputs.is_known() ||
      outputs.find(steps[3].name()) != nullptr) {
    return true;
  }
  std::vector<std::string> names;
  for (const auto& [name, output] : members_of(outputs)) names.push_back(name);
  diagnostics.error(missing_output_code, "Missing dependency output")
      .at(traversal.range())
      .because(fmt::format("The dependency {} has no output {}.", quote(steps[1].name()),
                           quote(steps[3].name())))
      .fix(did_you_mean(steps[3].name(), names,
                        "Declare the output in that unit's module with a value that is not null, "
                        "and apply that unit."));
  return false;
}

}  // namespace

Layer::Layer(Reading& reading, std::string path, Section inclusion)
    : reading_(reading),
      path_(std::move(path)),
      inclusion_(std::move(inclusion)),
      syntax_(syntax_of(reading, path_)) {
  for (const Syntax& block : syntax_.blocks) {
    if (block.shape->type != "locals") continue;
    for (const hcl::Attribute& attribute : block.attributes)
      declared_locals_[attribute.name] = &attribute;
  }
}

Merge Layer::merge() const {
  const std::string strategy = inclusion_.text("merge_strategy");
  if (strategy == "no_merge") return Merge::none;
  return strategy == "deep" ? Merge::deep : Merge::shallow;
}

void Layer::guard(const std::string& key, const Range& range,
                  const std::function<void()>& make) const {
  std::size_t& depth = reading_.state().depth;
  functions::StackBudget& stack = reading_.state().stack;
  if (depth == 0) stack.start();
  if (depth >= limits::nesting || stack.is_spent() || !in_progress_.insert(key).second) {
    reading_.diagnostics()
        .error("unit-reference-cycle"_code, "Cycle in references")
        .at(range)
        .because(fmt::format("{} depends on itself, or on a chain of other names that is over {} "
                             "long or too deeply nested.",
                             key, limits::nesting))
        .fix("Compute it from values that do not depend on it.");
    return;
  }
  ++depth;
  make();
  --depth;
  in_progress_.erase(key);
}

Value Layer::local(const hcl::Attribute& attribute) const {
  if (!locals_.contains(attribute.name)) {
    guard("local." + attribute.name, attribute.name_range, [&] {
      locals_[attribute.name] = hcl::evaluate(*attribute.expression, *this, reading_.diagnostics());
    });
  }
  return locals_.emplace(attribute.name, Value::unknown()).first->second;
}

Value Layer::locals() const {
  std::map<std::string, Value> all;
  for (const auto& [name, attribute] : declared_locals_) all[attribute->name] = local(*attribute);
  return object_of(all);
}

Diagnostics& Layer::diagnostics_for(std::string_view name) const {
  static constexpr std::array can_wait{"inputs", "generate", "terraform", "remote_state", "errors"};
  ReadState& state = reading_.state();
  return state.request.is_draft && std::ranges::count(can_wait, name) != 0 ? state.result.deferred
                                                                           : reading_.diagnostics();
}

Section Layer::evaluate(const Syntax& block, Diagnostics& diagnostics) const {
  Section section{std::string(block.shape->type), block.label, block.range};
  for (const hcl::Attribute& attribute : block.attributes) {
    assign(section, *block.shape->field(attribute.name),
           hcl::evaluate(*attribute.expression, *this, diagnostics), attribute.name_range,
           diagnostics);
  }
  for (const Syntax& inner : block.blocks) section.sections.push_back(evaluate(inner, diagnostics));
  anchor_paths(reading_.directory(), section);
  return section;
}

const Section* Layer::block(std::string_view type, std::string_view label) const {
  const auto found = std::ranges::find_if(syntax_.blocks, [&](const Syntax& each) {
    return each.shape->type == type && each.label == label;
  });
  if (found == syntax_.blocks.end()) return nullptr;
  if (!blocks_.contains(&*found)) {
    guard(fmt::format("{} {}", type, quote(label)), found->range,
          [&] { blocks_[&*found] = evaluate(*found, diagnostics_for(type)); });
  }
  return &blocks_[&*found];
}

void Layer::read_attribute(const hcl::Attribute& attribute, Section& into,
                           Diagnostics& diagnostics) const {
  const std::string& name = attribute.name;
  const Range& range = attribute.name_range;
  assign(into, *syntax_.shape->field(name),
         hcl::evaluate(*attribute.expression, *this, diagnostics), range, diagnostics);
  if (name == "inputs" && into.has(name)) note_input_origins(attribute, into.settings[name]);

  const Shape* as_block = syntax_.shape->block(name);
  const Value value = into.value(name);
  if (as_block == nullptr || !value.is_present()) return;
  into.settings.erase(name);
  const auto blocks =
      as_block->labelled ? members_of(value) : std::map<std::string, Value>{{"", value}};
  for (const auto& [label, members] : blocks) {
    into.sections.push_back(section_from_value(*as_block, label, members, range, diagnostics));
  }
}

const Section& Layer::part(std::string_view name) const {
  const std::string key(name);
  if (!parts_.contains(name)) {
    guard(key, syntax_.range, [&] {
      Section found{.range = syntax_.range};
      for (const hcl::Attribute& attribute : syntax_.attributes) {
        if (attribute.name == name) read_attribute(attribute, found, diagnostics_for(name));
      }
      for (const Syntax& each : syntax_.blocks) {
        if (each.shape->type == name) found.sections.push_back(*block(name, each.label));
      }
      parts_[key] = std::move(found);
    });
  }
  return parts_[key];
}

std::optional<hcl::Resolved> Layer::look_up(const hcl::Traversal& traversal,
                                            Diagnostics& diagnostics) const {
  const auto step = [&](std::size_t index) {
    return std::string(index < traversal.steps.size() ? traversal.steps[index].name() : "");
  };
  const auto used = [](const std::optional<Value>& value, std::size_t steps) {
    return value ? std::optional(hcl::Resolved{*value, steps}) : std::nullopt;
  };
  const std::string_view root = traversal.root();
  if (root == "values") return used(reading_.values(), 1);
  if (root == "feature") return used(reading_.feature(*this, step(1)), 2);
  if (root == "local") {
    const auto found = declared_locals_.find(step(1));
    return found == declared_locals_.end() ? std::nullopt : used(local(*found->second), 2);
  }
  if (root == "dependency") {
    const std::optional<Value> found = reading_.dependency(*this, step(1));
    if (found && !check_output(traversal, *found, diagnostics))
      return used(Value::unknown(), traversal.steps.size());
    return used(found, 2);
  }
  if (root != "include" || is_included()) return std::nullopt;
  for (const Layer& layer : reading_.layers()) {
    const std::string& label = layer.inclusion().label;
    if (!layer.inclusion().is_on("expose") || (!label.empty() && label != step(1))) continue;
    const std::size_t steps = label.empty() ? 1 : 2;
    return used(reading_.exposed(layer, step(steps)), steps);
  }
  return std::nullopt;
}

hcl::Resolved Layer::resolve(const hcl::Traversal& traversal, Diagnostics& diagnostics) const {
  if (std::optional<hcl::Resolved> found = look_up(traversal, diagnostics))
    return *std::move(found);
  const std::string_view root = traversal.root();
  std::string remedy =
      "Use local.NAME, dependency.NAME, feature.NAME, include.NAME or values.NAME, and declare "
      "that name.";
  if (root == "include") remedy = "Declare the include block in this file, with expose = true.";
  if (root == "values")
    remedy = fmt::format("Run this unit through the {} that gives it values.", stack_file);
  diagnostics.error("unknown-unit-reference"_code, "Unknown variable")
      .at(traversal.range())
      .because(fmt::format("Nothing is declared as {} here.", traversal.text()))
      .fix(std::move(remedy));
  return {Value::unknown(), traversal.steps.size()};
}

const hcl::Function* Layer::function(std::string_view name, const Range& range,
                                     Diagnostics& diagnostics) const {
  if (const auto known = functions_.find(name); known != functions_.end()) return &known->second;
  if (std::optional<hcl::Function> own = layer_function(*this, name)) {
    return &functions_.emplace(name, *std::move(own)).first->second;
  }
  // As with Terragrunt, only `abspath` starts where the command runs and not at this file.
  Session& session = reading_.state().session;
  return session.functions_in(name == "abspath" ? session.options().directory : parent_path(path_))
      .require(name, range, diagnostics);
}

}  // namespace loam::stack
