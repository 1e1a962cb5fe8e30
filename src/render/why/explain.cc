#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "render/diff/data_secrets.h"
#include "render/heading.h"
#include "render/objects.h"
#include "render/run/words.h"
#include "render/why/tracer.h"
#include "value/brief.h"
#include "value/compare.h"

namespace loam::render::why {
namespace {

using plan::Action;
using plan::Change;
using plan::Reason;

constexpr std::size_t widest = 5;    // Instances of one resource that are followed.
constexpr std::size_t longest = 30;  // Resources in one chain.

/// A change's values with all their secrets marked.
struct Values {
  explicit Values(const Change& change) : before(change.before), after(change.after) {
    hide_copied_secrets(change.provider.provider, change.address.resource, before, after);
  }
  Value before;
  Value after;

  [[nodiscard]] bool differ_at(const Path& path) const {
    return !known_equal(part_at(before, path), part_at(after, path));
  }
  [[nodiscard]] bool is_secret_at(const Path& path) const {
    return (part_at(before, path).deep_marks() | part_at(after, path).deep_marks()) != Marks::none;
  }
  /// Up to the first secret, since its keys are secret too.
  [[nodiscard]] Path shown(const Path& path) const {
    Path start;
    for (const PathStep& step : path) {
      if ((part_at(before, start).marks() | part_at(after, start).marks()) != Marks::none) break;
      start.push_back(step);
    }
    return start;
  }
};

std::string difference_text(const std::string& name, const Value& before, const Value& after) {
  if (!after.is_known()) return name + " is unknown until apply";
  if ((before.deep_marks() | after.deep_marks()) != Marks::none)
    return name + ", which is sensitive, changes";
  return fmt::format("{} changes from {} to {}", name, brief_text(before), brief_text(after));
}

bool is_among(const address::Instance& wanted, const address::Instance& instance) {
  const auto takes = [](const address::ModuleStep& a, const address::ModuleStep& b) {
    return a.key.is_none() || a.key == b.key;
  };
  return (wanted.key.is_none() || wanted.key == instance.key) &&
         std::ranges::equal(wanted.module.steps, instance.module.steps, takes);
}

class Explainer {
 public:
  Explainer(const plan::Plan& plan, const config::Config& root) : plan_(plan), root_(root) {
    for (const Change& change : plan.changes) changes_[change.address.config()].push_back(&change);
    for (const Change& drift : plan.drift) {
      if (drift.action != Action::no_op) drift_.emplace(drift.address, &drift);
    }
  }

  /// With `part`, only as far as it explains that part of the object.
  Cause change(const Change& change, const Path& part = {}) {
    const config::Resource* block = block_of(change);
    Cause cause{fmt::format("{} {}", object_name(change.address, change.deposed), verb(change)),
                block != nullptr ? block->range : Range{}};
    if (!explained_.emplace(&change, path_text(part)).second) {
      cause.text += ", as above";
    } else if (depth_ == longest) {
      cause.text += "; ask about it to go further";
    } else {
      ++depth_;
      cause.because = reasons(change, block, part);
      --depth_;
    }
    return cause;
  }

  Cause output(const plan::OutputChange& change) {
    const std::string name = "output." + change.name;
    const auto& outputs = root_.module->outputs;
    const auto block = outputs.find(change.name);
    if (block == outputs.end())
      return {name + " will be removed", {}, {{"it is not in the configuration"}}};
    if (change.action == Action::destroy && plan_.mode == plan::Mode::destroy)
      return {name + " will be removed", block->second.range, {{"the plan is to destroy"}}};
    if (change.action == Action::no_op) return {name + " does not change", block->second.range};
    const Marks marks = change.sensitive ? Marks::sensitive : Marks::none;
    return {difference_text(name, change.before.marked(marks), change.after.marked(marks)),
            block->second.range,
            origins({&root_}, written_in(block->second.expression).uses, change.sensitive)};
  }

  /// What a refresh-only plan records.
  [[nodiscard]] Cause refresh(const Change& drift) const {
    const config::Resource* block = block_of(drift);
    const Range range = block != nullptr ? block->range : Range{};
    const std::string name = object_name(drift.address, drift.deposed);
    if (drift.action == Action::destroy)
      return {name + " will leave the state", range, {{"it was deleted outside of Loam"}}};
    Cause cause{name + " will be updated in the state", range};
    if (drift.moved_from) cause.because.push_back({"it was " + drift.moved_from->text()});
    const Values values(drift);
    for (const Path& path : differing_paths(values.before, values.after)) {
      cause.because.push_back({difference_text(argument_text(path), part_at(values.before, path),
                                               part_at(values.after, path)),
                               {},
                               {{"it was changed outside of Loam"}}});
    }
    return cause;
  }

  void start_afresh() { explained_.clear(); }

 private:
  static std::string_view verb(const Change& change) {
    switch (change.action) {
      case Action::create: return "will be created";
      case Action::read: return "will be read during apply";
      case Action::update: return "will be updated";
      case Action::delete_then_create:
      case Action::create_then_delete: return "will be replaced";
      case Action::destroy: return "will be destroyed";
      case Action::forget: return "will be forgotten";
      case Action::no_op:
      case Action::open: break;
    }
    if (change.import_id) return "will be imported";
    return change.moved_from ? "will be moved" : "does not change";
  }

  [[nodiscard]] const config::Resource* block_of(const Change& change) const {
    const config::Config* config = root_.descendant(change.address.module.path());
    if (config == nullptr) return nullptr;
    const auto found = config->module->resources.find(change.address.resource);
    return found == config->module->resources.end() ? nullptr : &found->second;
  }

  [[nodiscard]] Place place_of(const Change& change, const config::Resource& block) const {
    return {root_.descendant(change.address.module.path()), change.address.module,
            &block.repetition, change.address.key};
  }

  std::vector<Cause> reasons(const Change& change, const config::Resource* block,
                             const Path& part) {
    if (change.action == Action::destroy || change.action == Action::forget)
      return {removal(change, block)};
    std::vector<Cause> causes;
    if (change.moved_from) causes.push_back({"it was " + change.moved_from->text()});
    if (change.import_id) causes.push_back({"an import block names it"});
    if (block == nullptr) return causes;
    if (change.action == Action::create) causes.push_back(creation(change, *block));
    if (change.action == Action::read) causes.push_back(deferral(change, *block));
    if (plan::is_replace(change.action)) add_replacement(change, *block, causes);
    if (change.action == Action::update) add_update(change, *block, part, causes);
    return causes;
  }

  Cause creation(const Change& change, const config::Resource& block) {
    if (drift_.contains(change.address)) return {"it was deleted outside of Loam"};
    return instances(change, "it is in the configuration and not in the state", &block);
  }

  Cause removal(const Change& change, const config::Resource* block) {
    if (!change.deposed.empty()) return {"it is left over from a replacement that failed"};
    if (change.action == Action::forget) return {"a removed block says so"};
    if (plan_.mode == plan::Mode::destroy) return {"the plan is to destroy"};
    constexpr std::string_view conjunction = "because ";
    const std::string reason = reason_text(change);
    return instances(
        change, reason.substr(reason.starts_with(conjunction) ? conjunction.size() : 0), block);
  }

  /// Leads on to the innermost `count` or `for_each` that decides whether the instance is there.
  Cause instances(const Change& change, std::string text, const config::Resource* block) {
    if (block == nullptr) return {std::move(text)};
    Place place = place_of(change, *block);
    Written written;
    if (change.reason != Reason::delete_because_no_module) written = written_in(block->repetition);
    for (; !written.range && place.config->parent != nullptr; place.config = place.config->parent) {
      written = written_in(place.config->call->repetition);
      place.module.steps.pop_back();
    }
    return {std::move(text), written.range,
            origins({place.config, place.module}, written.uses, false)};
  }

  Cause deferral(const Change& change, const config::Resource& block) {
    hcl::Uses uses{.traversals = block.depends_on};
    block.body->collect_uses(uses);
    return {"it " + std::string(change.reason == Reason::read_because_check_nested
                                    ? "is in a check block"
                                    : "depends on changes that are yet to be made"),
            {},
            changed_resources(place_of(change, block), uses)};
  }

  void add_replacement(const Change& change, const config::Resource& block,
                       std::vector<Cause>& causes) {
    if (change.reason == Reason::replace_because_tainted) causes.push_back({"it is tainted"});
    if (change.reason == Reason::replace_by_request) causes.push_back({"-replace names it"});
    if (change.reason == Reason::replace_by_triggers) {
      for (const hcl::Expression* trigger : block.replace_triggered_by) {
        const Written written = written_in(trigger);
        std::vector<Cause> fired = changed_resources(place_of(change, block), written.uses);
        if (!fired.empty())
          causes.push_back({"of replace_triggered_by", written.range, std::move(fired)});
      }
    }
    const Values values(change);
    for (const Path& start : change.replace_paths) {
      const Path shown = values.shown(start);
      for (const Path& rest :
           differing_paths(part_at(values.before, shown), part_at(values.after, shown))) {
        Path path = shown;
        path.insert(path.end(), rest.begin(), rest.end());
        causes.push_back(argument(change, block, path));
        causes.back().text += ", and cannot be updated in place";
      }
    }
  }

  void add_update(const Change& change, const config::Resource& block, const Path& part,
                  std::vector<Cause>& causes) {
    const Values values(change);
    std::vector<Path> paths = differing_paths(values.before, values.after);
    // What the provider works out again follows from the update, and does not cause it.
    std::erase_if(paths, [&](const Path& path) {
      return !written_for(change, block, path).range && !part_at(values.after, path).is_known();
    });
    const auto is_elsewhere = [&](const Path& path) {
      return !part.empty() && !path.empty() && path.front().key != part.front().key;
    };
    if (!std::ranges::all_of(paths, is_elsewhere)) std::erase_if(paths, is_elsewhere);
    for (const Path& path : paths) causes.push_back(argument(change, block, path));
    if (!paths.empty()) return;
    causes.push_back(
        {values.differ_at({}) ? "the provider asks for it" : "the sensitivity of a value changes"});
  }

  [[nodiscard]] Written written_for(const Change& change, const config::Resource& block,
                                    const Path& path) const {
    const schema::Schema schema =
        plan_.schemas.find(change.provider.provider, change.address.resource);
    return schema ? written_in(*block.body, *schema.block, path) : Written{};
  }

  Cause argument(const Change& change, const config::Resource& block, const Path& path) {
    const Values values(change);
    const Written written = written_for(change, block, path);
    const Value after = part_at(values.after, path);
    Cause cause{difference_text(argument_text(path), part_at(values.before, path), after),
                written.range};
    const auto drift = drift_.find(change.address);
    if (drift != drift_.end() && Values(*drift->second).differ_at(path)) {
      cause.because.push_back({"it was changed outside of Loam"});
      if (known_equal(part_at(drift->second->before, path), after)) return cause;
    }
    if (!written.range) {
      cause.because.push_back(
          {after.is_null() ? "the configuration does not set it" : "the provider decides it"});
    }
    for (Cause& origin :
         origins(place_of(change, block), written.uses, values.is_secret_at(path))) {
      cause.because.push_back(std::move(origin));
    }
    return cause;
  }

  /// The resources that change, or else the variables, of which earlier values are not kept.
  std::vector<Cause> origins(const Place& place, const hcl::Uses& uses, bool secret) {
    std::vector<Cause> causes = changed_resources(place, uses);
    if (!causes.empty()) return causes;
    const auto variable = [&](const config::Variable& declared) {
      Cause cause{fmt::format("var.{} changed, or is newly used", declared.name), declared.range};
      const auto value = plan_.variables.find(declared.name);
      if (value != plan_.variables.end() && !declared.sensitive && !secret) {
        cause.text += ": it is " + brief_text(value->second);
      }
      return std::vector{cause};
    };
    return Tracer({.root_variable = variable}).follow(place, uses);
  }

  std::vector<Cause> changed_resources(const Place& place, const hcl::Uses& uses) {
    const auto resource = [this](const address::Instance& wanted, const Path& path) {
      return wanted.resource.mode == address::Mode::data && !changes_.contains(wanted.config())
                 ? changed_reading(wanted, path)
                 : changed_instances(wanted, path);
    };
    return Tracer({.resource = resource}).follow(place, uses);
  }

  std::vector<Cause> changed_instances(const address::Instance& wanted, const Path& path) {
    std::vector<Cause> causes;
    std::size_t count = 0;
    for (const Change* candidate : changes_[wanted.config()]) {
      if (!candidate->deposed.empty() || !is_among(wanted, candidate->address)) continue;
      const auto drift = drift_.find(candidate->address);
      const bool changes = Values(*candidate).differ_at(path);
      const bool drifted = drift != drift_.end() && Values(*drift->second).differ_at(path);
      if ((!changes && !drifted) || ++count > widest) continue;
      causes.push_back(changes ? change(*candidate, path)
                               : Cause{candidate->address.text() + " was changed outside of Loam"});
    }
    if (count > widest)
      causes.push_back(
          {fmt::format("{} more instances of {} change", count - widest, wanted.config().text())});
    return causes;
  }

  /// A data source that was read while planning has no change, only two stored objects.
  [[nodiscard]] std::vector<Cause> changed_reading(const address::Instance& wanted,
                                                   const Path& path) const {
    const auto now = plan_.prior_state.resources.find(wanted.whole());
    if (now == plan_.prior_state.resources.end()) return {};
    const schema::Schema schema =
        plan_.schemas.find(now->second.provider.provider, wanted.resource);
    const auto read = [&](const state::Instance* instance) {
      if (!schema || instance == nullptr || !instance->current) return Value();
      const ValueResult value = state::decode_object(*instance->current, schema.block->type);
      return value ? part_at(*value, path) : Value();
    };
    for (const auto& [key, instance] : now->second.instances) {
      const address::Instance address{wanted.module, wanted.resource, key};
      if (!is_among(wanted, address) ||
          known_equal(read(&instance), read(plan_.previous_state.find(address))))
        continue;
      const config::Resource* block = block_of({.address = address});
      // Not the key from the state: only those of changes have had their secrets taken out.
      return {{wanted.text() + " gives another value than last time",
               block != nullptr ? block->range : Range{}}};
    }
    return {};
  }

  const plan::Plan& plan_;
  const config::Config& root_;
  std::map<address::ConfigResource, std::vector<const Change*>> changes_;
  std::map<address::Instance, const Change*> drift_;
  std::set<std::pair<const Change*, std::string>> explained_;
  std::size_t depth_ = 0;
};

}  // namespace
}  // namespace loam::render::why

namespace loam::render {

std::vector<Cause> explain_changes(const plan::Plan& plan, const config::Config& root,
                                   const address::Target& target) {
  const bool refreshes = plan.mode == plan::Mode::refresh_only;
  std::vector<const plan::Change*> named = listed_changes(refreshes ? plan.drift : plan.changes);
  std::erase_if(named,
                [&](const plan::Change* change) { return !target.contains(change->address); });
  const auto stays = [](const plan::Change* change) { return !change->has_effect(); };
  if (!std::ranges::all_of(named, stays)) std::erase_if(named, stays);
  why::Explainer explainer(plan, root);
  std::vector<Cause> causes;
  for (const plan::Change* change : named) {
    explainer.start_afresh();
    causes.push_back(refreshes ? explainer.refresh(*change) : explainer.change(*change));
  }
  return causes;
}

std::vector<Cause> explain_output(const plan::Plan& plan, const config::Config& root,
                                  const std::string& name) {
  const auto change = std::ranges::find(plan.outputs, name, &plan::OutputChange::name);
  if (change == plan.outputs.end()) return {};
  return {why::Explainer(plan, root).output(*change)};
}

}  // namespace loam::render
