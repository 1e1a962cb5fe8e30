#include "engine/planning/relevance.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/thread.h"

namespace loam::engine {
namespace {

class RelevanceSearch {
 public:
  /// By the resource and the text of the path.
  using Found = std::map<std::pair<address::Instance, std::string>, plan::RelevantAttribute>;

  Found finish() {
    while (!pending_.empty()) {
      const Use use = pending_.back();
      pending_.pop_back();
      follow(use);
    }
    return std::move(found_);
  }

  void add(const Site& site, const address::ModuleInstance& module, const hcl::Uses& uses) {
    if (uses.traversals.empty()) return;
    auto& [place, seen] = *seen_.try_emplace(module).first;
    for (const hcl::Traversal* traversal : uses.traversals) {
      const auto link = site.facts->links.find(traversal);
      if (link == site.facts->links.end() || !link->second.target) continue;
      if (seen.insert(traversal).second) pending_.push_back({&site, place, &link->second});
    }
  }

  void add(const Site& site, const address::ModuleInstance& module,
           const hcl::Expression* expression) {
    if (!expression) return;
    hcl::Uses uses;
    hcl::collect_uses(*expression, uses);
    add(site, module, uses);
  }

  /// Of the whole body, or of one argument or type of block. `each` and `count` lead on to the
  /// expression that decides the instances.
  void add_body(const Site& site, const address::ModuleInstance& module,
                const Declaration& resource, std::string_view part) {
    if (!resource.schema || resource.generated) return;
    hcl::Uses narrowed;
    if (!part.empty()) collect_part(resource, part, narrowed);
    const hcl::Uses& uses = part.empty() ? resource.body.decoder.uses() : narrowed;
    add(site, module, uses);
    for (const hcl::Traversal* traversal : uses.traversals) {
      if (traversal->root() == "each" || traversal->root() == "count") {
        add_repetition(site, module, resource.resource->repetition);
      }
    }
  }

 private:
  struct Use {
    const Site* site;
    const address::ModuleInstance& module;  // A key of `seen_`.
    const Link* link;
  };

  static void collect_part(const Declaration& resource, std::string_view part, hcl::Uses& uses) {
    hcl::BodyRules rules;
    if (resource.schema.block->find_block(part)) {
      rules.blocks.push_back({part});
    } else {
      rules.attributes.push_back({part});
    }
    Diagnostics ignored;
    const hcl::Content content = resource.resource->body->partial_content(rules, ignored);
    for (const hcl::Attribute& each : content.attributes) hcl::collect_uses(*each.expression, uses);
    for (const hcl::Block& each : content.blocks) each.body->collect_uses(uses);
  }

  void add_repetition(const Site& site, const address::ModuleInstance& module,
                      const config::Repetition& repetition) {
    add(site, module, repetition.count);
    add(site, module, repetition.for_each);
  }

  void follow(const Use& use) {
    const Declaration& target = *use.link->target;
    if (target.local) add(*use.site, use.module, target.local->expression);
    if (target.variable && use.site->parent) follow_variable(use);
    if (target.call) follow_call(use);
    if (target.resource) follow_resource(use);
  }

  void follow_variable(const Use& use) {
    const Declaration& call = *use.site->call;
    const auto argument = call.arguments.find(use.link->target->variable->name);
    if (argument == call.arguments.end()) return;
    address::ModuleInstance caller = use.module;
    caller.steps.pop_back();
    add(*use.site->parent, caller, argument->second.expression);
  }

  void follow_call(const Use& use) {
    const address::Reference& reference = use.link->reference;
    const Site& child = *use.site->children[use.link->target->slot];
    const address::ModuleInstance module = use.module.child(reference.name, reference.key);
    for (const auto& [name, output] : child.config->module->outputs) {
      if (reference.output.empty() || reference.output == name)
        add(child, module, output.expression);
    }
  }

  void follow_resource(const Use& use) {
    const address::Reference& reference = use.link->reference;
    const auto rest = std::span(use.link->traversal->steps)
                          .subspan(reference.steps + (reference.key.is_none() ? 0 : 1));
    plan::RelevantAttribute attribute{{use.module, reference.resource, reference.key}};
    for (const hcl::Step& step : rest) attribute.path.push_back(step.step);
    found_.try_emplace({attribute.resource, path_text(attribute.path)}, attribute);
    add_body(*use.site, use.module, *use.link->target, rest.empty() ? "" : rest.front().name());
  }

  std::vector<Use> pending_;
  std::map<address::ModuleInstance, std::set<const hcl::Traversal*>> seen_;
  Found found_;
};

/// The body of a resource that changes, or else the expression of an output.
struct RelevanceStart {
  const Site* site;
  const address::ModuleInstance* module;
  const Declaration* resource;
  const hcl::Expression* output;
};

std::vector<RelevanceStart> relevance_starts(Run& run, const std::vector<bool>& evaluated,
                                             const plan::Plan& plan) {
  const Program& program = run.program;
  std::vector<RelevanceStart> starts;
  const address::Instance* last = nullptr;
  for (const plan::Change& change : plan.changes) {
    const address::Instance& address = change.address;
    if (change.action == plan::Action::no_op) continue;
    if (last && last->resource == address.resource && last->module == address.module) continue;
    last = &address;
    if (const Node* node = program.find_resource(address.config())) {
      starts.push_back({node->site, &address.module, node->declaration});
    }
  }
  const auto& outputs = program.root().config->module->outputs;
  for (const plan::OutputChange& change : plan.outputs) {
    const auto output = outputs.find(change.name);
    if (change.action == plan::Action::no_op || output == outputs.end()) continue;
    starts.push_back({&program.root(), &run.root().address, nullptr, output->second.expression});
  }
  // The outputs of other modules are not stored, so each counts as new.
  for (const Node& node : program.nodes) {
    if (!node.declaration->output || !node.site->parent || !evaluated[node.id]) continue;
    for (const Frame& frame : run.frames(*node.site)) {
      if (frame.values[node.declaration->slot].is_null()) continue;
      starts.push_back({node.site, &frame.address, nullptr, node.declaration->output->expression});
    }
  }
  return starts;
}

}  // namespace

std::vector<plan::RelevantAttribute> relevant_attributes(Run& run,
                                                         const std::vector<bool>& evaluated,
                                                         const plan::Plan& plan) {
  constexpr std::size_t least_per_search = 500;
  std::vector<RelevanceStart> starts = relevance_starts(run, evaluated, plan);
  // Searches share nothing, so they overlap least if each has whole modules.
  std::ranges::sort(starts, [](const auto& a, const auto& b) { return *a.module < *b.module; });
  const std::size_t count = std::min(1 + (starts.size() / least_per_search), core_count());
  std::vector<RelevanceSearch::Found> found(count);
  parallel_for(count, [&](std::size_t share) {
    RelevanceSearch search;
    for (std::size_t i = share * starts.size() / count; i < (share + 1) * starts.size() / count;
         ++i) {
      const auto& [site, module, resource, output] = starts[i];
      resource ? search.add_body(*site, *module, *resource, {})
               : search.add(*site, *module, output);
    }
    found[share] = search.finish();
  });
  for (std::size_t share = 1; share < count; ++share) found.front().merge(found[share]);
  std::vector<plan::RelevantAttribute> attributes;
  attributes.reserve(found.front().size());
  for (auto& [key, attribute] : found.front()) attributes.push_back(std::move(attribute));
  return attributes;
}

}  // namespace loam::engine
