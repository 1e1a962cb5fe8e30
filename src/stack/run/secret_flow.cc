#include "stack/run/secret_flow.h"

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "address/reference.h"
#include "base/limits.h"
#include "project/concealment.h"
#include "stack/config/section.h"
#include "stack/config/syntax.h"

namespace loam::stack {
namespace {

/// Which parts of a value are secret: null for none, true for all, or else an object of the members
/// that have such parts. Lists and sets add no level, as in `project::SecretPlaces`.
using Taint = Value;
using Taints = std::map<std::string, Taint>;

Taint whole_if(bool is_secret) { return is_secret ? Value::boolean(true) : Taint(); }

Taint of_parts(Taints parts) {
  std::erase_if(parts, [](const auto& part) { return part.second.is_null(); });
  return parts.empty() ? Taint() : object_of(parts);
}

Taint united(const Taint& a, const Taint& b) {
  if (a.is_true() || b.is_null()) return a;
  if (b.is_true() || a.is_null()) return b;
  Taints parts = members_of(a);
  for (const auto& [name, part] : members_of(b)) parts[name] = united(parts[name], part);
  return of_parts(std::move(parts));
}

Taint taint_of_marks(const Value& value) {
  const bool has_secret = has(value.deep_marks(), Marks::sensitive);
  if (!has_secret || value.is_sensitive() || !value.type().is_keyed()) return whole_if(has_secret);
  Taints parts = members_of(value);
  for (auto& [name, part] : parts) part = taint_of_marks(part);
  return of_parts(std::move(parts));
}

Taint descend(Taint taint, std::span<const hcl::Step> steps) {
  for (const hcl::Step& step : steps) {
    if (taint.type().is_keyed() && !step.name().empty()) taint = taint.get(step.name());
  }
  return taint;
}

/// Where an expression stands, with `each` and the iterators of the dynamic blocks around it.
struct Surroundings {
  const config::Config& place;
  Taints iterators;
};

class SecretFlow {
 public:
  SecretFlow(Taints inputs, const plan::Schemas& schemas)
      : inputs_(std::move(inputs)), schemas_(schemas) {}

  void collect_resources(const config::Config& place, Taints& found) {
    for (const auto& [address, resource] : place.module->resources)
      found[address::ConfigResource{place.path, address}.text()] = of_resource(place, address);
    for (const auto& [name, child] : place.children) collect_resources(*child, found);
  }

  Taint of_outputs(const config::Config& place) {
    Taints found;
    for (const auto& [name, output] : place.module->outputs) found[name] = of_output(place, name);
    return of_parts(std::move(found));
  }

 private:
  Taint once(const config::Config& place, std::string name, const std::function<Taint()>& find) {
    if (depth_ >= limits::nesting) return whole_if(true);
    const auto [known, is_new] = known_.try_emplace({&place, std::move(name)});
    if (is_new) {
      ++depth_;
      known->second = find();
      --depth_;
    }
    return known->second;
  }

  Taint of_variable(const config::Config& place, const std::string& name) {
    if (place.parent == nullptr) return inputs_[name];
    return once(place, "var." + name, [&] {
      const hcl::Content given = place.call->body->partial_content({{{name}}}, ignored_);
      if (given.attributes.empty()) return Taint();
      return of_expression(given.attributes.front().expression,
                           iterating({*place.parent}, "each", place.call->repetition.for_each));
    });
  }

  Taint of_local(const config::Config& place, const std::string& name) {
    const auto local = place.module->locals.find(name);
    if (local == place.module->locals.end()) return {};
    return once(place, "local." + name,
                [&] { return of_expression(local->second.expression, {place}); });
  }

  /// The engine hides a sensitive one by itself.
  Taint of_output(const config::Config& place, const std::string& name) {
    const auto output = place.module->outputs.find(name);
    if (output == place.module->outputs.end() || output->second.sensitive) return {};
    return once(place, "output." + name,
                [&] { return of_expression(output->second.expression, {place}); });
  }

  Taint of_resource(const config::Config& place, const address::Resource& address) {
    const auto found = place.module->resources.find(address);
    if (found == place.module->resources.end()) return {};
    return once(place, "resource." + address.text(), [&] {
      const config::Resource& resource = found->second;
      const schema::Schema schema = schemas_.find(resource.provider, address);
      const Surroundings here = iterating({place}, "each", resource.repetition.for_each);
      if (!schema) return of_all(*resource.body, here);
      Taints parts = members_of(of_body(*resource.body, *schema.block, here));
      if (address.type == "terraform_data") parts["output"] = parts["input"];
      return of_parts(std::move(parts));
    });
  }

  Surroundings iterating(Surroundings outer, const std::string& name,
                         const hcl::Expression* collection) {
    const Taint all = of_expression(collection, outer);
    Taint value = all;  // That of a list is also that of its elements, and a map's has their keys.
    for (const Taint& member : all.elements()) value = united(value, member);
    outer.iterators[name] = all.is_true() ? all : of_parts({{"value", value}});
    return outer;
  }

  Taint of_traversal(const hcl::Traversal& traversal, const Surroundings& here) {
    using Kind = address::Reference::Kind;
    const std::span steps(traversal.steps);
    if (const auto iterator = here.iterators.find(std::string(traversal.root()));
        iterator != here.iterators.end())
      return descend(iterator->second, steps.subspan(1));
    const auto to = address::read_reference(traversal, ignored_);
    if (!to) return {};
    const auto rest = steps.subspan(to->steps + (to->key.is_none() ? 0 : 1));
    if (to->kind == Kind::variable) return descend(of_variable(here.place, to->name), rest);
    if (to->kind == Kind::local) return descend(of_local(here.place, to->name), rest);
    if (to->kind == Kind::resource)
      return descend_from_block(of_resource(here.place, to->resource), rest);
    const auto child = here.place.children.find(to->name);
    if (to->kind != Kind::module || child == here.place.children.end()) return {};
    return to->output.empty() ? descend_from_block(of_outputs(*child->second), {})
                              : descend(of_output(*child->second, to->output), rest.subspan(1));
  }

  /// The whole of a block may be a map of instances, whose keys `taint` does not have.
  static Taint descend_from_block(const Taint& taint, std::span<const hcl::Step> steps) {
    return steps.empty() ? whole_if(!taint.is_null()) : descend(taint, steps);
  }

  Taint of_uses(const hcl::Uses& uses, const Surroundings& here) {
    return whole_if(std::ranges::any_of(uses.traversals, [&](const hcl::Traversal* traversal) {
      return !of_traversal(*traversal, here).is_null();
    }));
  }

  Taint of_all(const hcl::Body& body, const Surroundings& here) {
    hcl::Uses uses;
    body.collect_uses(uses);
    return of_uses(uses, here);
  }

  /// `expression` may be null.
  Taint of_expression(const hcl::Expression* expression, const Surroundings& here) {
    if (expression == nullptr) return {};
    hcl::Uses uses;
    hcl::collect_uses(*expression, uses);
    if (of_uses(uses, here).is_null()) return {};
    if (const hcl::Traversal* traversal = hcl::as_traversal(*expression))
      return of_traversal(*traversal, here);
    if (const auto items = hcl::as_list(*expression)) {
      Taint each;
      for (const hcl::Expression* item : *items) each = united(each, of_expression(item, here));
      return each;
    }
    const auto pairs = hcl::as_map(*expression);
    if (!pairs) return whole_if(true);
    Taints parts;
    for (const hcl::Pair& pair : *pairs) {
      const std::string key = literal_key(pair);
      if (key.empty()) return whole_if(true);
      parts[key] = united(parts[key], of_expression(pair.value, here));
    }
    return of_parts(std::move(parts));
  }

  Taint of_body(const hcl::Body& body, const schema::Block& shape, const Surroundings& here) {
    hcl::BodyRules as_attributes;
    hcl::BodyRules as_blocks{.blocks = {{"dynamic", {"type"}}}};
    for (const schema::Attribute& attribute : shape.attributes) {
      as_attributes.attributes.push_back({attribute.name});
      as_blocks.blocks.push_back({attribute.name});  // The old SDK allows that spelling too.
    }
    for (const schema::NestedBlock& nested : shape.blocks) {
      as_blocks.blocks.push_back({nested.name});
      if (nested.nesting == schema::Nesting::map) as_blocks.blocks.back().labels = {"key"};
    }
    Taints parts;
    const hcl::Content content = body.partial_content(as_attributes, ignored_);
    for (const hcl::Attribute& attribute : content.attributes) {
      if (!shape.find_attribute(attribute.name)->sensitive)
        parts[attribute.name] = of_expression(attribute.expression, here);
    }
    for (const hcl::Block& block : content.rest->partial_content(as_blocks, ignored_).blocks) {
      const std::string& name = block.type == "dynamic" ? block.labels.front() : block.type;
      parts[name] = united(parts[name], of_block(block, shape.find_block(name), here));
    }
    return of_parts(std::move(parts));
  }

  /// `nested` may be null.
  Taint of_block(const hcl::Block& block, const schema::NestedBlock* nested,
                 const Surroundings& here) {
    if (nested == nullptr || nested->nesting == schema::Nesting::map)
      return of_all(*block.body, here);
    if (block.type != "dynamic") return of_body(*block.body, *nested->block, here);
    const hcl::Content content =
        block.body->partial_content({{{"for_each"}, {"iterator"}}, {{"content"}}}, ignored_);
    const hcl::Attribute* collection = content.find("for_each");
    const hcl::Attribute* iterator = content.find("iterator");
    if (collection == nullptr || content.blocks.empty()) return {};
    const std::string name(iterator != nullptr ? hcl::as_keyword(*iterator->expression)
                                               : std::string_view(nested->name));
    return of_body(*content.blocks.front().body, *nested->block,
                   iterating(here, name, collection->expression));
  }

  Taints inputs_;
  const plan::Schemas& schemas_;
  std::map<std::pair<const config::Config*, std::string>, Taint> known_;
  std::size_t depth_ = 0;
  Diagnostics ignored_;  // The plan has reported them.
};

}  // namespace

void note_secret_flow(const Value& inputs, const config::Config& root, plan::Plan& plan) {
  Taints variables;
  for (const auto& [name, variable] : root.module->variables) {
    if (!variable.sensitive && (!inputs.is_known() || inputs.find(name) != nullptr))
      variables[name] = taint_of_marks(inputs.get(name));
  }
  const Taint given = of_parts(variables);
  if (given.is_null()) return;
  SecretFlow flow(std::move(variables), plan.schemas);
  Taints resources;
  flow.collect_resources(root, resources);
  project::note_secret_places(plan, {given, of_parts(std::move(resources)), flow.of_outputs(root)});
}

}  // namespace loam::stack
