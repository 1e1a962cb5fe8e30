#include "upgrade/diff/places.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <span>
#include <utility>

#include "base/strings.h"
#include "codegen/codegen.h"
#include "install/naming.h"

namespace loam::upgrade {
namespace {

using SchemaPath = std::span<const SchemaChange::Step>;

/// A block, or an expression that stands for one or for several.
struct Holder {
  hcl::BodyPtr body;
  const hcl::Expression* expression = nullptr;
  Range range;
};

/// A reference into an object. An index or key that is not a literal name is an empty step.
struct Reading {
  std::vector<std::string> steps;
  Range range;
  std::string text;
};

/// All that a tree has of one type, function, or the provider's settings.
struct Usage {
  std::vector<std::pair<std::string, Holder>> blocks;  // With their addresses.
  std::vector<Reading> readings;
};
using Usages = std::map<std::pair<SchemaChange::Subject, std::string>, Usage>;

bool is_name_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; }

/// A traversal ends at a splat or a computed index, so what follows one is read from the text.
void add_later_steps(std::string_view rest, std::vector<std::string>& steps) {
  while (rest.starts_with('[') || rest.starts_with('.')) {
    std::size_t end = 1;
    if (rest.front() == '[') {
      for (int depth = 1; depth > 0 && end < rest.size(); ++end) {
        depth += rest[end] == '[' ? 1 : rest[end] == ']' ? -1 : 0;
      }
      steps.emplace_back();
    } else if (rest.starts_with(".*")) {
      end = 2;
    } else {
      while (end < rest.size() && is_name_character(static_cast<unsigned char>(rest[end]))) ++end;
      steps.emplace_back(rest.substr(1, end - 1));
    }
    rest.remove_prefix(end);
  }
}

Reading reading_of(const hcl::Traversal& traversal, std::size_t skipped, std::string text) {
  Reading reading{.range = traversal.range(), .text = std::move(text)};
  for (const hcl::Step& step : std::span(traversal.steps).subspan(skipped)) {
    reading.steps.emplace_back(step.step.key.is(TypeKind::string) ? step.name() : "");
  }
  add_later_steps(reading.range.file->text().substr(reading.range.end), reading.steps);
  return reading;
}

/// Whether steps lead to the end of a path, or past it. Keys between the names are passed over.
bool reaches(const std::vector<std::string>& steps, SchemaPath path) {
  std::size_t at = 0;
  for (const SchemaChange::Step& wanted : path) {
    while (at < steps.size() && steps[at].empty()) ++at;
    if (at >= steps.size() || steps[at] != wanted.name) return false;
    at += wanted.keyed ? 2 : 1;
  }
  return true;
}

class UsageCollector {
 public:
  UsageCollector(const address::Provider& provider, const config::Config& place, Usages& usages)
      : provider_(provider), place_(place), usages_(usages) {}

  void run() {
    const config::Module& module = *place_.module;
    for (const auto& [name, block] : module.providers) {
      if (block.provider != provider_) continue;
      usages_[{SchemaChange::Subject::settings, ""}].blocks.emplace_back(
          "provider " + name, Holder{.body = block.body, .range = block.range});
    }
    for (const auto& [address, resource] : module.resources) {
      if (resource.provider == provider_) add_resource(resource);
    }
    hcl::Uses uses;
    for (const hcl::File& file : module.files) file.body->collect_uses(uses);
    for (const hcl::Traversal* traversal : uses.traversals) add_reference(*traversal);
    for (const hcl::FunctionUse& call : uses.functions) add_call(call);
  }

 private:
  Usage& usage_of(const address::Resource& address) {
    return usages_[{subject_of(address.mode), address.type}];
  }

  void add_resource(const config::Resource& resource) {
    const std::string name = resource.address.text();
    Usage& usage = usage_of(resource.address);
    usage.blocks.emplace_back(name, Holder{.body = resource.body, .range = resource.range});
    for (const hcl::Traversal* ignored : resource.ignore_changes) {
      usage.readings.push_back(reading_of(*ignored, 0, name + " ignores changes to it"));
    }
    hcl::Uses uses;
    if (resource.connection) resource.connection->collect_uses(uses);
    for (const config::Provisioner& provisioner : resource.provisioners) {
      provisioner.body->collect_uses(uses);
      if (provisioner.connection) provisioner.connection->collect_uses(uses);
    }
    for (const config::Condition& condition : resource.postconditions) {
      hcl::collect_uses(*condition.condition, uses);
      hcl::collect_uses(*condition.error_message, uses);
    }
    for (const hcl::Traversal* own : uses.traversals) {
      if (own->root() == "self") usage.readings.push_back(reading_of(*own, 1, "read from " + name));
    }
  }

  void add_reference(const hcl::Traversal& traversal) {
    const std::string_view root = traversal.root();
    const address::Mode mode = root == "data"        ? address::Mode::data
                               : root == "ephemeral" ? address::Mode::ephemeral
                                                     : address::Mode::managed;
    const std::size_t first = mode == address::Mode::managed && root != "resource" ? 0 : 1;
    const std::vector<hcl::Step>& steps = traversal.steps;
    if (steps.size() < first + 2 || !steps[first].is_attribute() ||
        !steps[first + 1].is_attribute()) {
      return;
    }
    const address::Resource address{mode, std::string(steps[first].name()),
                                    std::string(steps[first + 1].name())};
    const auto resource = place_.module->resources.find(address);
    if (resource == place_.module->resources.end() || resource->second.provider != provider_)
      return;
    Reading reading = reading_of(traversal, first + 2, "read from " + address.text());
    if (resource->second.repetition.for_each != nullptr && !reading.steps.empty()) {
      reading.steps[0].clear();  // The instance's key.
    }
    usage_of(address).readings.push_back(std::move(reading));
  }

  void add_call(const hcl::FunctionUse& call) {
    auto names = split(call.name, ':');
    std::erase(names, std::string_view());
    if (names.size() < 3 || names[0] != "provider" ||
        place_.provider_named(names[1]) != provider_) {
      return;
    }
    usages_[{SchemaChange::Subject::function, std::string(names.back())}].readings.push_back(
        {.range = call.range, .text = "a call of " + call.name});
  }

  const address::Provider& provider_;
  const config::Config& place_;
  Usages& usages_;
};

/// The objects that are written out in an expression. Those that are computed cannot be seen into.
void add_objects(const hcl::Expression& expression, bool keyed, std::vector<Holder>& objects) {
  if (const auto items = hcl::as_list(expression)) {
    for (const hcl::Expression* item : *items) add_objects(*item, keyed, objects);
  } else if (const auto pairs = hcl::as_map(expression); pairs && keyed) {
    for (const hcl::Pair& pair : *pairs) add_objects(*pair.value, false, objects);
  } else if (pairs) {
    objects.push_back({.expression = &expression, .range = hcl::range_of(expression)});
  }
}

/// Where a block or object sets a member, in any of the syntaxes for that.
std::vector<Holder> settings_of(const Holder& holder, const SchemaChange::Step& step) {
  Diagnostics ignored;  // The body is only searched, not checked.
  std::vector<Holder> found;
  if (!holder.body) {
    const auto pairs = hcl::as_map(*holder.expression);
    for (const hcl::Pair& pair : *pairs) {
      const Value key = hcl::evaluate_constant(*pair.key, ignored);
      if (key.is(TypeKind::string) && key.is_present() && key.as_string() == step.name) {
        found.push_back({.expression = pair.value, .range = hcl::range_of(*pair.key)});
      }
    }
    return found;
  }
  const hcl::Content argument =
      holder.body->partial_content({.attributes = {{step.name}}}, ignored);
  if (const hcl::Attribute* set = argument.find(step.name)) {
    return {{.expression = set->expression, .range = set->name_range}};
  }
  hcl::BodyRules rules{.blocks = {{step.name}, {"dynamic", {"name"}}}};
  if (step.keyed) rules.blocks[0].labels.emplace_back("key");
  for (const hcl::Block& block : holder.body->partial_content(rules, ignored).blocks) {
    if (block.type == step.name) found.push_back({.body = block.body, .range = block.header});
    if (block.type != "dynamic" || block.labels[0] != step.name) continue;
    const hcl::Content inner = block.body->partial_content({.blocks = {{"content"}}}, ignored);
    for (const hcl::Block& content : inner.blocks) {
      found.push_back({.body = content.body, .range = block.header});
    }
  }
  return found;
}

/// The blocks and objects at the end of a path.
std::vector<Holder> holders_at(const Holder& block, SchemaPath path) {
  std::vector<Holder> holders{block};
  for (const SchemaChange::Step& step : path) {
    for (const Holder& outer : std::exchange(holders, {})) {
      for (Holder& inner : settings_of(outer, step)) {
        if (inner.body) {
          holders.push_back(std::move(inner));
        } else {
          add_objects(*inner.expression, step.keyed, holders);
        }
      }
    }
  }
  return holders;
}

std::vector<std::pair<Range, std::string>> touched_by(const SchemaChange& change,
                                                      const Usage& usage) {
  using Kind = SchemaChange::Kind;
  const SchemaPath path = change.path;
  std::vector<std::pair<Range, std::string>> touched;
  for (const auto& [name, block] : usage.blocks) {
    if (path.empty()) touched.emplace_back(block.range, name);
    if (path.empty() || change.kind == Kind::sensitive) continue;
    for (const Holder& holder : holders_at(block, path.first(path.size() - 1))) {
      const std::vector<Holder> settings = settings_of(holder, path.back());
      if (change.kind != Kind::required) {
        for (const Holder& one : settings) touched.emplace_back(one.range, name + " sets it");
      } else if (settings.empty()) {
        touched.emplace_back(holder.range, name + " does not set it");
      }
    }
  }
  const bool concerns_readers = change.kind != Kind::required && change.kind != Kind::read_only &&
                                change.kind != Kind::limited;
  for (const Reading& reading : usage.readings) {
    if (concerns_readers && reaches(reading.steps, path)) {
      touched.emplace_back(reading.range, reading.text);
    }
  }
  return touched;
}

}  // namespace

void find_places(SchemaDiff& diff, const config::Config& root, const std::string& directory) {
  Usages usages;
  for (const config::Config* place : install::distinct_modules(root)) {
    UsageCollector(diff.provider, *place, usages).run();
  }
  for (SchemaChange& change : diff.changes) {
    const auto usage = usages.find({change.subject, change.type});
    if (usage == usages.end() || change.kind > SchemaChange::Kind::deprecated) continue;
    std::vector<TouchedLine>& places = change.places;
    for (auto& [emitted, text] : touched_by(change, usage->second)) {
      const auto origin = codegen::program_place(directory, emitted);
      const Range& range = origin ? origin->range : emitted;
      places.push_back(
          {range.file->name(), range.file->position(range.begin).line, std::move(text)});
    }
    std::sort(places.begin(), places.end());
    places.erase(std::unique(places.begin(), places.end()), places.end());
  }
}

}  // namespace loam::upgrade
