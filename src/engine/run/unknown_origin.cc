#include "engine/run/unknown_origin.h"

#include <fmt/core.h>

#include <set>

#include "engine/run/scope.h"

namespace loam::engine {
namespace {

class UnknownSearch {
 public:
  explicit UnknownSearch(Run& run) : run_(run) {}

  std::set<std::string> origins(const Frame& frame, const hcl::Expression& expression) {
    constexpr std::size_t enough = 5;
    pending_ = {{&frame, &expression}};
    while (!pending_.empty() && origins_.size() < enough) {
      const auto [where, what] = pending_.back();
      pending_.pop_back();
      if (!seen_.emplace(where, what).second) continue;
      hcl::Uses uses;
      hcl::collect_uses(*what, uses);
      for (const hcl::Traversal* traversal : uses.traversals) visit(*where, *traversal);
    }
    return origins_;
  }

 private:
  void visit(const Frame& frame, const hcl::Traversal& traversal) {
    const auto link = frame.site.facts->links.find(&traversal);
    if (link == frame.site.facts->links.end() || !link->second.target) return;
    Diagnostics ignored;
    const hcl::Resolved resolved = ModuleScope(run_, frame).resolve(traversal, ignored);
    const auto rest = std::span(traversal.steps).subspan(resolved.steps);
    if (hcl::traverse(resolved.value, rest, ignored).is_wholly_known()) return;

    const Declaration& target = *link->second.target;
    if (target.resource) {
      origins_.insert(fmt::format("{} (used at {}) is known only after apply",
                                  frame.address.qualify(traversal.text()),
                                  traversal.range().place()));
    } else if (target.local) {
      pending_.emplace_back(&frame, target.local->expression);
    } else if (target.call) {
      visit_outputs(frame.calls[target.slot], named_output(frame.site, link->second));
    } else if (frame.parent) {
      const auto argument = frame.site.call->arguments.find(target.variable->name);
      if (argument == frame.site.call->arguments.end()) return;
      pending_.emplace_back(frame.parent, argument->second.expression);
      if (const auto* for_each = frame.site.call->call->repetition.for_each) {
        pending_.emplace_back(frame.parent, for_each);
      }
    }
  }

  void visit_outputs(const CallValues& call, const Declaration* only) {
    for (const Frame* child : call.frames) {
      for (const Declaration& declaration : child->site.facts->declarations) {
        if (!declaration.output || (only && only != &declaration)) continue;
        pending_.emplace_back(child, declaration.output->expression);
      }
    }
  }

  using Place = std::pair<const Frame*, const hcl::Expression*>;
  Run& run_;
  std::vector<Place> pending_;
  std::set<Place> seen_;
  std::set<std::string> origins_;
};

}  // namespace

void explain_unknowns(Run& run, const Frame& frame, const hcl::Expression& expression,
                      Diagnostics& diagnostics) {
  for (Diagnostic& diagnostic : diagnostics) {
    if (!diagnostic.caused_by_unknown) continue;
    for (const std::string& origin : UnknownSearch(run).origins(frame, expression)) {
      diagnostic.trace.push_back(origin);
    }
  }
}

}  // namespace loam::engine
