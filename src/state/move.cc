#include "state/move.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "state/edit.h"

namespace loam::state {
namespace {

/// Old and new addresses of configuration resources.
using Renames = std::map<std::string, std::string>;

void for_each_object(Resource& resource, const std::function<void(ObjectPtr&)>& visit) {
  for (auto& [key, instance] : resource.instances) {
    if (instance.current) visit(instance.current);
    for (auto& [deposed, object] : instance.deposed) visit(object);
  }
}

/// Rewrites the dependency lists of one state after a move.
class DependencyRenamer {
 public:
  DependencyRenamer(State& state, const Renames& renames) : state_(state), renames_(renames) {
    std::set<std::string> new_names;
    for (const auto& [old_name, new_name] : renames) new_names.insert(new_name);
    for (auto& [place, resource] : state.resources) {
      const std::string name = place.config().text();
      present_.insert(name);
      if (!new_names.contains(name)) continue;
      std::set<Dependencies> lists;
      for_each_object(resource, [&](ObjectPtr& object) { lists.insert(object->dependencies); });
      for (const Dependencies& list : lists) {
        if (list) upstream_[name].insert(list->begin(), list->end());
      }
    }
  }

  void run() {
    for (auto& [place, resource] : state_.resources) {
      const std::string owner = place.config().text();
      std::map<Dependencies, Dependencies> done;
      for_each_object(resource, [&](ObjectPtr& object) {
        const auto [entry, fresh] = done.try_emplace(object->dependencies);
        if (fresh) entry->second = renamed(object->dependencies, owner);
        if (entry->second == object->dependencies) return;
        Object changed = *object;
        changed.dependencies = entry->second;
        object = std::make_shared<const Object>(std::move(changed));
      });
    }
  }

 private:
  /// An old name stays while some instance still has it. A new one is left out where it would close
  /// a cycle, as it can when an instance joins a resource that exists.
  Dependencies renamed(const Dependencies& list, const std::string& owner) {
    const auto affected = [&](const std::string& name) { return renames_.contains(name); };
    if (!list || std::none_of(list->begin(), list->end(), affected)) return list;
    std::set<std::string> names;
    for (const std::string& name : *list) {
      if (!affected(name) || present_.contains(name)) names.insert(name);
      if (!affected(name)) continue;
      const std::string& new_name = renames_.at(name);
      if (present_.contains(new_name) && !upstream_[new_name].contains(owner))
        names.insert(new_name);
    }
    names.erase(owner);
    if (names.empty()) return nullptr;
    return std::make_shared<const std::vector<std::string>>(names.begin(), names.end());
  }

  State& state_;
  const Renames& renames_;
  std::set<std::string> present_;
  std::map<std::string, std::set<std::string>> upstream_;  // What each new name depends on.
};

class Mover {
 public:
  Mover(State& source, State& destination, const address::Target& from, const address::Target& to,
        Diagnostics& diagnostics)
      : source_(source),
        destination_(destination),
        from_(from),
        to_(to),
        diagnostics_(diagnostics) {}

  std::vector<Moved> run() && {
    if (from_.resource) {
      move_resource_or_instance();
    } else {
      move_module();
    }
    if (moved_.empty()) return {};
    DependencyRenamer(source_, renames_).run();
    if (&destination_ != &source_) DependencyRenamer(destination_, renames_).run();
    return std::move(moved_);
  }

 private:
  void refuse(Code code, std::string summary, std::string_view cause, std::string remedy) {
    diagnostics_.error(code, std::move(summary))
        .because(fmt::format("{} cannot be moved to {}: {}.", from_.text(), to_.text(), cause))
        .fix(std::move(remedy));
  }

  void refuse_missing_source() {
    refuse("move-no-source"_code, "Invalid source address", "the state has nothing at the first",
           suggest_address(source_, from_));
  }

  void refuse_kind(std::string_view kind) {
    refuse("move-other-kind"_code, "Invalid target address",
           fmt::format("the first is {}, and the second is not", kind),
           "Give the whole new address, of the same kind.");
  }

  void refuse_taken() {
    refuse("move-destination-taken"_code, "Invalid target address",
           "the state has something there already",
           "Move that away first, or forget it with \"loam state rm\".");
  }

  void take_resource(const address::AbsResource& from, const address::AbsResource& to) {
    auto node = source_.resources.extract(from);
    renames_[from.config().text()] = to.config().text();
    destination_.resources.emplace(to, std::move(node.mapped()));
  }

  void move_module() {
    const auto& prefix = from_.module.steps;
    std::vector<std::pair<address::AbsResource, address::AbsResource>> pairs;
    for (const auto& [place, resource] : source_.resources) {
      const auto& steps = place.module.steps;
      const auto rest = std::mismatch(prefix.begin(), prefix.end(), steps.begin(), steps.end());
      if (rest.first != prefix.end()) continue;
      address::AbsResource renamed{to_.module, place.resource};
      renamed.module.steps.insert(renamed.module.steps.end(), rest.second, steps.end());
      pairs.emplace_back(place, std::move(renamed));
    }
    if (pairs.empty()) return refuse_missing_source();
    if (to_.resource) return refuse_kind("a module");

    std::set<address::ModuleInstance> occupied;
    for (const auto& [place, resource] : destination_.resources) occupied.insert(place.module);
    const auto taken = [&](const auto& pair) { return occupied.contains(pair.second.module); };
    if (std::any_of(pairs.begin(), pairs.end(), taken)) return refuse_taken();

    for (const auto& [old_place, new_place] : pairs) {
      take_resource(old_place, new_place);
      Moved module{old_place.module.text(), new_place.module.text()};
      if (moved_.empty() || moved_.back() != module) moved_.push_back(std::move(module));
    }
  }

  void move_resource_or_instance() {
    const address::Instance from{from_.module, *from_.resource, from_.key};
    const bool one_instance = source_.find(from) != nullptr;
    if (!one_instance && (!from.key.is_none() || !source_.resources.contains(from.whole()))) {
      return refuse_missing_source();
    }
    if (!to_.resource || (!one_instance && !to_.key.is_none())) {
      return refuse_kind(one_instance ? "a resource instance"
                                      : "a resource with all its instances");
    }
    const address::Instance to{to_.module, *to_.resource, to_.key};
    const std::size_t errors = diagnostics_.error_count();
    if (from.resource.mode != to.resource.mode || from.resource.type != to.resource.type) {
      refuse("move-other-type"_code, "Invalid state move request",
             from.resource.mode != to.resource.mode ? "a resource and a data source differ in kind"
                                                    : "their types differ",
             "Keep the kind and type. A moved block can change a type, if the provider allows it.");
    }
    if (one_instance ? destination_.find(to) != nullptr
                     : destination_.resources.contains(to.whole())) {
      refuse_taken();
    }
    if (diagnostics_.error_count() != errors) return;

    moved_.push_back({from_.text(), to_.text()});
    if (one_instance) {
      take_instance(from, to);
    } else {
      take_resource(from.whole(), to.whole());
    }
  }

  /// An instance that joins a resource takes on that resource's provider configuration.
  void take_instance(const address::Instance& from, const address::Instance& to) {
    Instance instance = *source_.find(from);
    address::ProviderConfig provider = source_.resources.at(from.whole()).provider;
    const auto joined = destination_.resources.find(to.whole());
    if (joined != destination_.resources.end()) provider = joined->second.provider;
    source_.put(from, {}, {});
    destination_.put(to, provider, std::move(instance));
    renames_[from.config().text()] = to.config().text();
  }

  State& source_;
  State& destination_;
  const address::Target& from_;
  const address::Target& to_;
  Diagnostics& diagnostics_;
  std::vector<Moved> moved_;
  Renames renames_;
};

}  // namespace

std::vector<Moved> move_objects(State& source, State& destination, const address::Target& from,
                                const address::Target& to, Diagnostics& diagnostics) {
  return Mover(source, destination, from, to, diagnostics).run();
}

}  // namespace loam::state
