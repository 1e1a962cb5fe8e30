// All the rules by which one operation of an apply precedes another.
#include "engine/applying/apply_order.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>

#include "base/hash.h"
#include "base/strings.h"
#include "engine/analysis/selection.h"
#include "state/objects.h"

namespace loam::engine {
namespace {

using plan::Action;

/// Operations that are all ordered alike against some others. Barriers stand before and after
/// them, so that the edges stay linear; they add no ordering of their own.
class Group {
 public:
  void add(TaskId member) { members_.push_back(member); }
  [[nodiscard]] bool empty() const { return members_.empty(); }

  TaskId entry(TaskGraph& graph) {
    if (members_.size() == 1) return members_.front();
    if (!entry_) {
      entry_ = graph.add();
      for (const TaskId member : members_) graph.order(*entry_, member);
    }
    return *entry_;
  }

  TaskId exit(TaskGraph& graph) {
    if (members_.size() == 1) return members_.front();
    if (!exit_) {
      exit_ = graph.add();
      for (const TaskId member : members_) graph.order(member, *exit_);
    }
    return *exit_;
  }

 private:
  std::vector<TaskId> members_;
  std::optional<TaskId> entry_;
  std::optional<TaskId> exit_;
};

struct Groups {
  Group writes;
  Group early_destroys;  // They precede the writes that they are tied to.
  Group late_destroys;   // Create-before-destroy or deposed: they follow those writes.
};

/// The operations of one resource block, as those that depend on it see them.
struct Awaited {
  address::ModulePath module;
  const address::Provider* provider = nullptr;
  Groups everywhere;
  std::map<address::ModuleInstance, Groups> by_instance;
};

/// The operations of one resource in one module instance that have the same stored dependencies.
struct Dependents {
  const plan::Change* example = nullptr;
  state::Dependencies dependencies;
  Groups groups;
};

/// Whether a resource's own provisioners name this instance of it.
bool is_named_by_siblings(const Operation& write) {
  const Declaration* block = write.node->declaration;
  const address::InstanceKey& key = write.change->address.key;
  return !key.is_none() && std::ranges::any_of(block->needs.links, [&](const Link* link) {
    return link->target == block && link->reference.key == key;
  });
}

class Ordering {
 public:
  Ordering(const Program& program, const plan::Plan& plan)
      : program_(program), plan_(plan), order_{TaskGraph(program.nodes.size())} {}

  ApplyOrder build() {
    for (const plan::Change& change : plan_.changes) add_operations(change);
    order_references();
    order_siblings();
    order_stored_dependencies();
    order_checks_last();
    drop_cycles_across_providers();
    choose_needed();
    return std::move(order_);
  }

 private:
  [[nodiscard]] TaskId task_of(std::size_t operation) const {
    return static_cast<TaskId>(program_.nodes.size() + operation);
  }

  TaskId add(Operation operation) {
    const TaskId task = order_.graph.add();
    order_.graph.order(operation.provider, task);
    if (!operation.removes) order_.graph.order(operation.node->id, task);
    order_.operations.push_back(std::move(operation));
    return task;
  }

  void add_operations(const plan::Change& change) {
    const Action action = change.action;
    if (!last_ || last_->address.resource != change.address.resource ||
        last_->address.module != change.address.module) {
      last_node_ = program_.find_resource(change.address.config());
    }
    last_ = &change;
    const Node* node = last_node_;
    const bool only_removes = action == Action::destroy || action == Action::forget;
    if (!node && !only_removes) {
      throw std::runtime_error("the plan's configuration has no block for " +
                               change.address.text());
    }
    if (action == Action::open) {
      opened_.insert(node->id);  // Its node opens all its instances.
      return;
    }
    if (action == Action::no_op && !change.import_id && node->declaration->condition_count() == 0)
      return;

    Operation write{&change, node,
                    node ? node->provider.node : program_.stored_providers.at(change.provider)};
    Operation removal = write;
    removal.removes = true;
    removal.deposed = change.deposed;
    if (only_removes) {
      add(std::move(removal));
    } else if (action == Action::delete_then_create) {
      const TaskId first = add(std::move(removal));
      order_.graph.order(first, add(std::move(write)));
    } else if (action == Action::create_then_delete) {
      write.deposed = removal.deposed = to_hex(random_bytes(4));
      const TaskId first = add(std::move(write));
      order_.graph.order(first, add(std::move(removal)));
    } else {
      add(std::move(write));
    }
  }

  /// A node waits for the writes of the resources that it refers to, through unchanged ones too.
  /// A literal `a[k]` waits for that instance alone if it is written.
  void order_references() {
    std::map<NodeId, Group> all_writes;
    std::map<std::pair<NodeId, address::InstanceKey>, Group> writes_by_key;
    for (const Node& node : program_.nodes) {
      for (const Wait& wait : node.waits) {
        if (!wait.key.is_none()) writes_by_key.try_emplace({wait.node, wait.key});
      }
    }
    for (std::size_t index = 0; index < order_.operations.size(); ++index) {
      const Operation& operation = order_.operations[index];
      if (operation.removes) continue;
      all_writes[operation.node->id].add(task_of(index));
      const auto named = writes_by_key.find({operation.node->id, operation.change->address.key});
      if (named != writes_by_key.end()) named->second.add(task_of(index));
    }
    for (const Node& node : program_.nodes) {
      for (const Wait& wait : node.waits) {
        if (program_.nodes[wait.node].kind() == NodeKind::import) continue;
        TaskId awaited = wait.node;
        const auto one = writes_by_key.find({wait.node, wait.key});
        if (one != writes_by_key.end() && !one->second.empty()) {
          awaited = one->second.exit(order_.graph);
        } else if (const auto all = all_writes.find(wait.node); all != all_writes.end()) {
          awaited = all->second.exit(order_.graph);
        }
        order_.graph.order(awaited, node.id);
      }
    }
  }

  /// An instance that its siblings name is written before them. Several such go by their keys.
  void order_siblings() {
    std::map<address::AbsResource, TaskId> last_named;
    std::vector<std::size_t> others;
    for (std::size_t index = 0; index < order_.operations.size(); ++index) {
      const Operation& operation = order_.operations[index];
      if (operation.removes) continue;
      if (!is_named_by_siblings(operation)) {
        others.push_back(index);
        continue;
      }
      const TaskId task = task_of(index);
      const auto [last, is_first] = last_named.try_emplace(operation.change->address.whole(), task);
      if (!is_first) order_.graph.order(std::exchange(last->second, task), task);
    }
    if (last_named.empty()) return;
    for (const std::size_t index : others) {
      const auto last = last_named.find(order_.operations[index].change->address.whole());
      if (last != last_named.end()) order_.graph.order(last->second, task_of(index));
    }
  }

  /// The stored ones, which refreshing has united with the block's; else the block's own.
  [[nodiscard]] state::Dependencies dependencies_of(const Operation& operation) const {
    const plan::Change& change = *operation.change;
    const state::ObjectPtr object =
        state::find_object(plan_.prior_state, change.address, change.deposed);
    if (object && !change.import_id) return object->dependencies;
    return operation.node ? operation.node->dependencies : nullptr;
  }

  static Group Groups::* role_of(const Operation& operation) {
    if (!operation.removes) return &Groups::writes;
    const plan::Change& change = *operation.change;
    const bool late = !operation.deposed.empty() ||
                      (change.action == Action::destroy && change.create_before_destroy);
    return late ? &Groups::late_destroys : &Groups::early_destroys;
  }

  /// Where x has y among its stored dependencies, x is destroyed before y is; and a destroy of
  /// either precedes a write of the other, unless it is a late one. Different instances of one
  /// module are not tied.
  void order_stored_dependencies() {
    const auto& operations = order_.operations;
    if (std::none_of(operations.begin(), operations.end(), std::mem_fn(&Operation::removes)))
      return;
    std::map<std::string, Awaited> awaited;
    std::map<std::pair<address::AbsResource, state::Dependencies>, Dependents> dependents;
    std::map<address::Instance, Groups> with_deposed;
    for (const Operation& operation : operations) {
      if (!operation.change->deposed.empty()) with_deposed.try_emplace(operation.change->address);
    }
    for (std::size_t index = 0; index < operations.size(); ++index) {
      const plan::Change& change = *operations[index].change;
      if (change.action == Action::no_op || change.action == Action::forget) continue;
      const auto join = [&](Groups& groups) {
        (groups.*role_of(operations[index])).add(task_of(index));
      };
      Awaited& resource = awaited[change.address.config().text()];
      if (!resource.provider) resource = {change.address.module.path(), &change.provider.provider};
      join(resource.everywhere);
      join(resource.by_instance[change.address.module]);
      if (const auto own = with_deposed.find(change.address); own != with_deposed.end()) {
        join(own->second);
      }
      const state::Dependencies dependencies = dependencies_of(operations[index]);
      if (!dependencies) continue;
      join(dependents
               .try_emplace({change.address.whole(), dependencies},
                            Dependents{&change, dependencies})
               .first->second.groups);
    }
    for (auto& [address, groups] : with_deposed) tie(groups.writes, groups.late_destroys, false);
    for (auto& [key, each] : dependents) order_dependents(each, awaited);
  }

  void order_dependents(Dependents& dependents, std::map<std::string, Awaited>& awaited) {
    const address::Instance& address = dependents.example->address;
    const address::ConfigResource own = address.config();
    const std::string own_name = own.text();
    Groups& x = dependents.groups;
    for (const std::string& name : *dependents.dependencies) {
      const auto found = awaited.find(name);
      if (found == awaited.end() || name == own_name) continue;
      Awaited& resource = found->second;
      Groups& y = resource.module == own.module ? resource.by_instance[address.module]
                                                : resource.everywhere;
      const bool across = *resource.provider != dependents.example->provider.provider;
      for (Group* first : {&x.early_destroys, &x.late_destroys}) {
        tie(*first, y.early_destroys, across);
        tie(*first, y.late_destroys, across);
      }
      tie(x.early_destroys, y.writes, across);
      tie(y.writes, x.late_destroys, false);
      tie(y.early_destroys, x.writes, false);
      tie(x.writes, y.late_destroys, false);
    }
  }

  void tie(Group& first, Group& then, bool may_drop) {
    if (first.empty() || then.empty()) return;
    const TaskId from = first.exit(order_.graph);
    const TaskId to = then.entry(order_.graph);
    order_.graph.order(from, to);
    if (may_drop && plan_.mode != plan::Mode::destroy) droppable_.emplace(from, to);
  }

  /// A check looks at the outcome of the whole apply, whatever its data source refers to.
  void order_checks_last() {
    Group checks;
    Group others;
    for (std::size_t index = 0; index < order_.operations.size(); ++index) {
      const Operation& operation = order_.operations[index];
      const bool in_check = operation.node && !operation.node->declaration->resource->check.empty();
      if (in_check && !operation.removes) checks.add(task_of(index));
      if (!in_check) others.add(task_of(index));
    }
    if (checks.empty() || others.empty()) return;
    droppable_.emplace(others.exit(order_.graph), checks.entry(order_.graph));
    tie(others, checks, false);
  }

  /// A provider that is configured from a resource may be needed to destroy that resource's own
  /// dependents. Then they cannot go first.
  void drop_cycles_across_providers() {
    while (!droppable_.empty()) {
      const std::vector<TaskId> cycle = order_.graph.find_cycle();
      const std::size_t before = droppable_.size();
      for (std::size_t position = 0; position < cycle.size() && droppable_.size() == before;
           ++position) {
        const TaskId first = cycle[(position + 1) % cycle.size()];
        if (droppable_.erase({first, cycle[position]}) != 0)
          order_.graph.unorder(first, cycle[position]);
      }
      if (droppable_.size() == before) return;
    }
  }

  /// By node: the root outputs, and all that they wait for.
  [[nodiscard]] std::vector<bool> behind_root_outputs(const Selection& selection) const {
    std::vector<bool> reached(program_.nodes.size());
    for (const Node& node : program_.nodes) {
      reached[node.id] =
          node.declaration->output && !node.site->parent && selection.nodes()[node.id];
    }
    program_.graph.include_awaited(reached);
    return reached;
  }

  void choose_needed() {
    std::vector<bool>& needed = order_.needed;
    needed.resize(order_.graph.size());
    std::fill_n(needed.begin() + task_of(0), order_.operations.size(), true);
    if (plan_.mode != plan::Mode::destroy) {
      const Selection selection(program_, plan_.targets, plan_.excludes);
      const std::vector<bool> shown = behind_root_outputs(selection);
      for (const Node& node : program_.nodes) {
        // A module's output that nothing uses is not checked again.
        const bool is_checked = plan_.mode == plan::Mode::normal &&
                                node.declaration->condition_count() != 0 &&
                                (!node.declaration->output || shown[node.id]);
        needed[node.id] = (is_checked && selection.nodes()[node.id]) || opened_.contains(node.id);
      }
      for (const plan::OutputChange& output : plan_.outputs) {
        if (output.after.is_wholly_known()) continue;
        needed[program_.root().node_of(*program_.root().facts->find("output." + output.name))] =
            true;
      }
    }
    order_.graph.include_awaited(needed);
    keep_only_used_providers();
  }

  /// A provider that only unchanged resources use keeps its place in the order, but is not started.
  void keep_only_used_providers() {
    std::vector<bool> used(program_.nodes.size());
    for (const Operation& operation : order_.operations) used[operation.provider] = true;
    for (const Node& node : program_.nodes) {
      if (!order_.needed[node.id]) continue;
      const bool opens = node.declaration->resource && node.mode() == address::Mode::ephemeral;
      for (const Wait& wait : node.waits) {
        if (opens || wait.reference) used[wait.node] = true;
      }
    }
    for (const Node& node : program_.nodes) {
      if (node.kind() == NodeKind::provider && !used[node.id]) order_.needed[node.id] = false;
    }
  }

  const Program& program_;
  const plan::Plan& plan_;
  ApplyOrder order_;
  std::set<std::pair<TaskId, TaskId>> droppable_;
  std::set<NodeId> opened_;
  const plan::Change* last_ = nullptr;  // Changes of one resource follow each other.
  const Node* last_node_ = nullptr;
};

}  // namespace

ApplyOrder order_apply(const Program& program, const plan::Plan& plan) {
  return Ordering(program, plan).build();
}

std::string task_name(const Program& program, const ApplyOrder& order, TaskId task) {
  if (task < program.nodes.size()) return program.nodes[task].name();
  const std::size_t index = task - program.nodes.size();
  if (index >= order.operations.size()) return {};
  const Operation& operation = order.operations[index];
  std::string address = operation.change->address.text();
  if (!operation.removes) return address;
  return address + (operation.deposed.empty() ? " (destroy)"
                                              : " (destroy deposed " + operation.deposed + ")");
}

void check_apply_order(const Program& program, const plan::Plan& plan, Diagnostics& diagnostics) {
  const auto removes = [](const plan::Change& change) {
    return change.action == Action::destroy || plan::is_replace(change.action);
  };
  // Writes alone follow the program's graph, which has no cycle.
  if (std::none_of(plan.changes.begin(), plan.changes.end(), removes)) return;
  const ApplyOrder order = order_apply(program, plan);
  std::vector<std::string> names;
  for (const TaskId task : order.graph.find_cycle()) {
    if (std::string name = task_name(program, order, task); !name.empty())
      names.push_back(std::move(name));
  }
  if (names.empty()) return;
  diagnostics.error("apply-cycle"_code, "Cycle: " + join(names, ", "))
      .because(
          "Each of these steps must follow the next, given the references in the configuration "
          "and the dependencies in the state:\n\n  " +
          join(names, "\n  "))
      .fix(
          "Apply in two steps with -target, or give these resources the same "
          "create_before_destroy setting.");
}

}  // namespace loam::engine
