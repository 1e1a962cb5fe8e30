#include "engine/planning/moves.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "base/strings.h"
#include "engine/instance/instances.h"

namespace loam::engine {
namespace {

using Statement = Moves::Statement;

/// One step of an address from the root. Without a key it stands for any instance.
struct PatternStep {
  std::string name;
  std::optional<address::InstanceKey> key;
  friend auto operator<=>(const PatternStep&, const PatternStep&) = default;
};
using Pattern = std::vector<PatternStep>;

Pattern pattern_of(const Statement& statement, const address::Target& end) {
  Pattern pattern;
  for (const std::string& call : statement.site->config->path.calls) pattern.push_back({call});
  for (const address::ModuleStep& step : end.module.steps) pattern.push_back({step.call, step.key});
  if (end.resource) pattern.push_back({end.resource->text(), end.key});
  if (statement.keeps_keys()) pattern.back().key.reset();
  return pattern;
}

/// Whether some object may lie in both, one being the other or inside it.
bool overlap(const Pattern& a, const Pattern& b) {
  for (std::size_t depth = 0; depth < std::min(a.size(), b.size()); ++depth) {
    if (a[depth].name != b[depth].name) return false;
    if (a[depth].key && b[depth].key && *a[depth].key != *b[depth].key) return false;
  }
  return true;
}

/// The destinations of statements, as a tree of their steps.
class Arrivals {
 public:
  void add(const Pattern& destination, TaskId statement) {
    Arrivals* place = this;
    for (const PatternStep& step : destination) place = &place->below_[step];
    place->here_.push_back(statement);
  }

  /// Adds the statements whose destinations overlap `source`.
  void find(std::span<const PatternStep> source, std::vector<TaskId>& found) const {
    found.insert(found.end(), here_.begin(), here_.end());
    if (source.empty()) {
      for (const auto& [step, place] : below_) place.find(source, found);
      return;
    }
    const auto& [name, key] = source.front();
    for (auto next = below_.lower_bound({name}); next != below_.end(); ++next) {
      if (next->first.name != name || (key && next->first.key)) break;
      next->second.find(source.subspan(1), found);
    }
    const auto same_key = key ? below_.find(source.front()) : below_.end();
    if (same_key != below_.end()) same_key->second.find(source.subspan(1), found);
  }

 private:
  std::vector<TaskId> here_;
  std::map<PatternStep, Arrivals> below_;
};

/// Where a statement takes the objects of a module instance or resource; nothing if it does not.
std::optional<address::AbsResource> destination(const Statement& statement,
                                                const address::AbsResource& address) {
  const std::vector<std::string>& site = statement.site->config->path.calls;
  const std::vector<address::ModuleStep>& from = statement.from.module.steps;
  const std::vector<address::ModuleStep>& steps = address.module.steps;
  const std::size_t depth = site.size() + from.size();
  const bool is_resource = statement.from.resource.has_value();
  if (is_resource ? steps.size() != depth : steps.size() < depth) return std::nullopt;
  if (is_resource && *statement.from.resource != address.resource) return std::nullopt;
  const bool any_last_key = !is_resource && statement.keeps_keys();
  for (std::size_t level = 0; level < depth; ++level) {
    const bool in_site = level < site.size();
    if (steps[level].call != (in_site ? site[level] : from[level - site.size()].call)) return {};
    const bool any_key = in_site || (any_last_key && level + 1 == depth);
    if (!any_key && steps[level].key != from[level - site.size()].key) return std::nullopt;
  }
  address::AbsResource moved{{}, statement.to.resource.value_or(address.resource)};
  std::vector<address::ModuleStep>& path = moved.module.steps;
  path.assign(steps.begin(), steps.begin() + std::ssize(site));
  path.insert(path.end(), statement.to.module.steps.begin(), statement.to.module.steps.end());
  if (any_last_key) path.back().key = steps[depth - 1].key;
  path.insert(path.end(), steps.begin() + static_cast<std::ptrdiff_t>(depth), steps.end());
  return moved;
}

/// The stored resources that a statement applies to, each with where it goes. They lie together:
/// from its source on, or for a module's statement under the root's call that leads to it.
std::vector<std::pair<address::AbsResource, address::AbsResource>> moving_resources(
    const Statement& statement, const state::State& state) {
  const std::vector<std::string>& site = statement.site->config->path.calls;
  address::AbsResource start;
  if (site.empty()) {
    start = {statement.from.module, statement.from.resource.value_or(address::Resource())};
  } else {
    start.module.steps.push_back({site.front()});
  }
  std::vector<std::pair<address::AbsResource, address::AbsResource>> moving;
  for (auto next = state.resources.lower_bound(start); next != state.resources.end(); ++next) {
    const address::AbsResource& address = next->first;
    if (std::optional<address::AbsResource> moved = destination(statement, address)) {
      moving.emplace_back(address, std::move(*moved));
    } else if (site.empty() || address.module.steps.front().call != site.front()) {
      break;
    }
  }
  return moving;
}

bool holds_resources(const state::State& state, const address::ModuleInstance& module) {
  const auto first = state.resources.lower_bound({module, {}});
  return first != state.resources.end() && first->first.module == module;
}

/// Adding `count` moves the lone instance to index 0, and removing it moves that back.
std::vector<Statement> implied_statements(const Program& program, const state::State& state,
                                          const std::vector<Statement>& written) {
  std::set<std::pair<const Site*, address::Target>> seen;
  for (const Statement& statement : written) {
    for (address::Target end : {statement.from, statement.to}) {
      (end.resource ? end.key : end.module.steps.back().key) = {};
      const auto calls = std::exchange(end.module.steps, {});
      address::ModulePath path = statement.site->config->path;
      for (const address::ModuleStep& step : calls) path.calls.push_back(step.call);
      if (!end.resource) {
        end.module.steps = {calls.back()};
        path.calls.pop_back();
      }
      seen.emplace(program.find_site(path), end);
    }
  }
  std::vector<Statement> implied;
  const auto imply = [&](const Site& site, const address::Target& lone,
                         const config::Repetition& repetition) {
    if (repetition.for_each || !seen.emplace(&site, lone).second) return;
    address::Target first = lone;
    (lone.resource ? first.key : first.module.steps.back().key) = address::InstanceKey(0);
    implied.push_back(repetition.count ? Statement{&site, lone, first}
                                       : Statement{&site, first, lone});
  };
  const auto may_move = [](const address::InstanceKey& key, const config::Repetition& repetition) {
    return repetition.count ? key.is_none() : key == address::InstanceKey(0);
  };
  for (const auto& [address, resource] : state.resources) {
    const Site* site = &program.root();
    for (const address::ModuleStep& step : address.module.steps) {
      const Declaration* call = site ? site->facts->find("module." + step.call) : nullptr;
      if (call && may_move(step.key, call->call->repetition)) {
        imply(*site, {{{{step.call}}}}, call->call->repetition);
      }
      site = call ? site->children[call->slot] : nullptr;
    }
    const Declaration* block = site ? site->facts->find(address.resource.text()) : nullptr;
    if (!block || !block->resource) continue;
    const config::Repetition& repetition = block->resource->repetition;
    if (resource.instances.contains(repetition.count ? address::InstanceKey()
                                                     : address::InstanceKey(0))) {
      imply(*site, {.resource = address.resource}, repetition);
    }
  }
  return implied;
}

void check_unambiguous(const std::vector<Statement>& statements, Diagnostics& diagnostics) {
  std::map<Pattern, const Statement*> by_source;
  std::map<Pattern, const Statement*> by_destination;
  for (const Statement& statement : statements) {
    const Pattern from = pattern_of(statement, statement.from);
    const Pattern to = pattern_of(statement, statement.to);
    if (from == to) {
      diagnostics.error("move-redundant"_code, "Redundant move statement")
          .at(statement.range)
          .because(fmt::format("This moves {} to where it is.", statement.from.text()))
          .fix("Correct one of the addresses, or delete the block.");
      continue;
    }
    for (const Statement* other : {by_source.emplace(from, &statement).first->second,
                                   by_destination.emplace(to, &statement).first->second}) {
      if (pattern_of(*other, other->from) == from && pattern_of(*other, other->to) == to) continue;
      diagnostics.error("move-ambiguous"_code, "Ambiguous move statements")
          .at(statement.range)
          .because(fmt::format("This moves {} to {}, and the block at {} moves {} to {}.",
                               statement.from.text(), statement.to.text(), other->range.place(),
                               other->from.text(), other->to.text()))
          .fix("Let each address be left by one block and reached by one.");
    }
  }
}

bool is_declared(const Statement& statement, Frame& frame) {
  const address::Target& from = statement.from;
  address::ModuleInstance container = from.module;
  if (!from.resource) container.steps.pop_back();
  const Frame* inner = frame.descendant(container);
  const Declaration* block =
      inner ? inner->site.facts->find(from.resource ? from.resource->text()
                                                    : "module." + from.module.steps.back().call)
            : nullptr;
  if (!block || statement.keeps_keys()) return block != nullptr;
  return from.resource
             ? inner->resources[block->slot].expansion().find(from.key).has_value()
             : inner->calls[block->slot].expansion.find(from.module.steps.back().key).has_value();
}

}  // namespace

bool Moves::Statement::keeps_keys() const {
  if (from.resource) return from.key.is_none() && to.key.is_none();
  return from.module.steps.back().key.is_none() && to.module.steps.back().key.is_none();
}

Moves::Moves(const Program& program, Diagnostics& diagnostics) : program_(program) {
  for (const Site& site : program.sites) {
    for (const config::Moved& block : site.config->module->moved) {
      statements_.push_back({&site, block.from, block.to, block.range});
    }
  }
  const std::size_t errors = diagnostics.error_count();
  check_unambiguous(statements_, diagnostics);
  if (diagnostics.error_count() == errors) sort_statements(diagnostics);
}

void Moves::sort_statements(Diagnostics& diagnostics) {
  std::vector<std::pair<Pattern, Pattern>> ends;
  ends.reserve(statements_.size());
  Arrivals arrivals;
  for (const Statement& each : statements_) {
    ends.emplace_back(pattern_of(each, each.from), pattern_of(each, each.to));
    arrivals.add(ends.back().second, static_cast<TaskId>(ends.size() - 1));
  }
  TaskGraph order(statements_.size());
  for (TaskId later = 0; later < ends.size(); ++later) {
    const auto& [from, to] = ends[later];
    std::vector<TaskId> feeding;
    arrivals.find(from, feeding);
    std::ranges::sort(feeding);
    for (const TaskId earlier : feeding) {
      if (earlier == later) continue;
      const Pattern& arrival = ends[earlier].second;
      // Moves inside a module apply to any of its instances, so they follow a change of its keys.
      const bool inside_both = arrival.size() > from.size() && overlap(arrival, to);
      if (!inside_both) order.order(earlier, later);
    }
  }
  if (const std::vector<TaskId> cycle = order.find_cycle(); !cycle.empty()) {
    std::string steps = "These blocks chase each other, so objects have nowhere to end:\n";
    for (const TaskId id : cycle) {
      const Statement& each = statements_[id];
      steps +=
          fmt::format("\n  {}: {} to {}", each.range.place(), each.from.text(), each.to.text());
    }
    diagnostics.error("move-cycle"_code, "Cyclic dependency in move statements")
        .because(std::move(steps))
        .fix("Delete the block that leaves the address which the configuration now uses.");
    return;
  }
  std::vector<Statement> sorted;
  for (const TaskId id : order.sorted()) sorted.push_back(std::move(statements_[id]));
  statements_ = std::move(sorted);
}

void Moves::relocate(const address::Instance& from, const address::Instance& to,
                     state::State& state) {
  const address::ProviderConfig provider = state.resources.at(from.whole()).provider;
  state::Instance instance = *state.find(from);
  state.put(from, provider, {});
  state.put(to, provider, std::move(instance));
  auto earlier = origins_.extract(from);
  origins_[to] = earlier ? earlier.mapped() : from;
}

void Moves::carry_out(const Statement& statement, state::State& state) {
  std::vector<std::pair<address::Instance, address::Instance>> steps;
  const bool one_instance = statement.from.resource && !statement.keeps_keys();
  for (const auto& [address, moved] : moving_resources(statement, state)) {
    const auto& instances = state.resources.at(address).instances;
    const auto [first, last] = one_instance ? instances.equal_range(statement.from.key)
                                            : std::pair(instances.begin(), instances.end());
    for (auto next = first; next != last; ++next) {
      const address::Instance from{address.module, address.resource, next->first};
      const address::Instance to{moved.module, moved.resource,
                                 one_instance ? statement.to.key : from.key};
      const bool taken = one_instance              ? state.find(to) != nullptr
                         : statement.from.resource ? state.resources.contains(moved)
                                                   : holds_resources(state, moved.module);
      if (taken) {
        blocked_.push_back(fmt::format("  {} could not move to {}", from.text(), to.text()));
      } else {
        steps.emplace_back(from, to);
      }
    }
  }
  for (const auto& [from, to] : steps) relocate(from, to, state);
}

void Moves::apply(state::State& state, Diagnostics& diagnostics) {
  const std::vector<Statement> implied = implied_statements(program_, state, statements_);
  for (const Statement& statement : statements_) carry_out(statement, state);
  for (const Statement& statement : implied) carry_out(statement, state);
  if (blocked_.empty()) return;
  diagnostics.warning("move-blocked"_code, "Unresolved resource instance address changes")
      .because(
          "Other objects are at these destinations already, so the ones that were to move "
          "will be destroyed:\n\n" +
          join(blocked_, "\n"))
      .fix("If that is not what you want, sort them out with `loam state mv` and `loam state rm`.");
}

void Moves::check_sources_are_gone(Run& run, Diagnostics& diagnostics) const {
  for (const Statement& statement : statements_) {
    std::deque<Frame>& frames = run.frames(*statement.site);
    if (std::none_of(frames.begin(), frames.end(),
                     [&](Frame& frame) { return is_declared(statement, frame); })) {
      continue;
    }
    diagnostics.error("move-source-declared"_code, "Moved object still exists")
        .at(statement.range)
        .because(fmt::format("The configuration still declares {}.", statement.from.text()))
        .fix(fmt::format("Declare it as {} instead.", statement.to.text()));
  }
}

}  // namespace loam::engine
