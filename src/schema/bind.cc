#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "schema/bound.h"
#include "schema/members.h"

namespace loam::schema {
namespace {

/// What may be written for an attribute: inside nested ones, all but the required may be left out.
Type written_type(const Attribute& attribute) {
  if (!attribute.nested) return attribute.type;
  std::vector<TypeAttribute> fields;
  for (const Attribute& field : attribute.nested->attributes) {
    fields.push_back({field.name, written_type(field), field.optional || field.computed});
  }
  return nest(attribute.nesting, Type::object(std::move(fields)));
}

std::size_t index_in(const Block& block, std::string_view name) {
  return static_cast<std::size_t>(block.type.find_attribute(name) - block.type.attributes().data());
}

const NestedBlock* find_nested(const std::vector<const NestedBlock*>& all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &NestedBlock::name);
  return found != all.end() ? *found : nullptr;
}

hcl::BodyRules rules_for(const Block& block, const std::vector<const NestedBlock*>& nested_blocks) {
  hcl::BodyRules rules;
  rules.attributes.reserve(block.attributes.size());
  for (const Attribute& attribute : block.attributes) {
    const bool as_block =
        attribute.type.is_collection() && find_nested(nested_blocks, attribute.name) != nullptr;
    if (!as_block) rules.attributes.push_back({attribute.name, attribute.required});
  }
  for (const NestedBlock* nested : nested_blocks) {
    rules.blocks.push_back({nested->name});
    if (nested->nesting == Nesting::map) rules.blocks.back().labels = {"key"};
  }
  if (block.find_block("dynamic") == nullptr) rules.blocks.push_back({"dynamic", {"type"}});
  return rules;
}

BlockGroup& group_for(Decoder::Bound& bound, const NestedBlock& nested) {
  const std::size_t index = index_in(*bound.block, nested.name);
  const auto found = std::ranges::find(bound.groups, index, &BlockGroup::index);
  return found != bound.groups.end() ? *found
                                     : bound.groups.emplace_back(BlockGroup{nested, index});
}

/// The number of blocks that no `dynamic` adds to is the same for every instance.
void check_static_counts(const Decoder::Bound& bound, Diagnostics& diagnostics) {
  for (const BlockGroup& group : bound.groups) {
    if (group.is_dynamic) continue;
    std::vector<const BoundBlock*> blocks;
    blocks.reserve(group.blocks.size());
    for (const BoundBlock& block : group.blocks) blocks.push_back(&block);
    check_block_count(group.schema, blocks, bound.missing_item, diagnostics);
  }
}

void report_unknown_dynamic(const hcl::Block& written, const std::vector<const NestedBlock*>& known,
                            Diagnostics& diagnostics) {
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const NestedBlock* nested : known) names.push_back(nested->name);
  diagnostics.error("dynamic-block-type"_code, "Unsupported block type")
      .at(written.label_ranges[0])
      .because(fmt::format("There can be no {} blocks here.", quote(written.labels[0])))
      .fix(did_you_mean(written.labels[0], names, "Name a type of block that is allowed here."));
}

bool read_iterator(const hcl::Expression& expression, std::string& name, Diagnostics& diagnostics) {
  const hcl::Traversal* traversal = hcl::as_traversal(expression);
  if (traversal != nullptr && traversal->steps.size() == 1) {
    name = traversal->root();
    return true;
  }
  diagnostics
      .error("dynamic-iterator"_code,
             traversal != nullptr ? "Invalid dynamic iterator name" : "Invalid expression")
      .at(hcl::range_of(expression))
      .because("The iterator of a dynamic block is one bare name.")
      .fix("Write it without quotes or dots: iterator = item");
  return false;
}

/// A map of blocks takes one label. Null after an error.
const hcl::Expression* read_label(const hcl::Expression& labels, Diagnostics& diagnostics) {
  const auto items = hcl::as_list(labels);
  if (items && items->size() == 1) return items->front();
  diagnostics
      .error("dynamic-label-count"_code, !items           ? "Invalid expression"
                                         : items->empty() ? "Insufficient dynamic block labels"
                                                          : "Extraneous dynamic block label")
      .at(hcl::range_of(labels))
      .because("Blocks of this type take exactly one label.")
      .fix("Write a list of one expression: labels = [item.key]");
  return nullptr;
}

bool check_one_content(const hcl::Block& dynamic, const hcl::Content& content,
                       Diagnostics& diagnostics) {
  if (content.blocks.size() == 1) return true;
  const bool missing = content.blocks.empty();
  diagnostics
      .error("dynamic-content"_code,
             missing ? "Missing dynamic content block" : "Extraneous dynamic content block")
      .at(missing ? dynamic.body->missing_item_range() : content.blocks[1].header)
      .because("A dynamic block has exactly one \"content\" block, which it repeats.")
      .fix("Put the arguments of the generated blocks in one content { ... }.");
  return false;
}

class Binder {
 public:
  std::shared_ptr<Decoder::Bound> bind(const hcl::Body& body, BlockPtr block,
                                       Diagnostics& diagnostics) {
    auto bound = std::make_shared<Decoder::Bound>();
    bound->empty = block->empty_value();
    bound->block = std::move(block);
    bound->missing_item = body.missing_item_range();
    const Block& schema = *bound->block;

    const std::vector<NestedBlock> borrowed = attributes_as_blocks(body, schema);
    std::vector<const NestedBlock*> nested_blocks;
    for (const auto* list : {&schema.blocks, &borrowed}) {
      for (const NestedBlock& nested : *list) {
        nested_blocks.push_back(&nested);
        if (nested.min_items > 0) group_for(*bound, nested);
      }
    }
    hcl::Content content = body.content(rules_for(schema, nested_blocks), diagnostics);
    for (hcl::Attribute& written : content.attributes) {
      note_uses(*written.expression);
      const Attribute& attribute = *schema.find_attribute(written.name);
      bound->arguments.push_back(
          {std::move(written), index_in(schema, attribute.name), written_type(attribute)});
    }
    for (const hcl::Block& written : content.blocks) {
      if (const NestedBlock* nested = find_nested(nested_blocks, written.type)) {
        group_for(*bound, *nested)
            .blocks.push_back({bind(*written.body, nested->block, diagnostics), written.header,
                               written.labels.empty() ? "" : written.labels[0]});
      } else if (const NestedBlock* repeated = find_nested(nested_blocks, written.labels[0])) {
        bind_dynamic(written, group_for(*bound, *repeated), diagnostics);
      } else {
        report_unknown_dynamic(written, nested_blocks, diagnostics);
      }
    }
    check_static_counts(*bound, diagnostics);
    return bound;
  }

  hcl::Uses take_uses() { return std::move(uses_); }

 private:
  void note_uses(const hcl::Expression& expression) {
    auto& traversals = uses_.traversals;
    const auto before = std::ssize(traversals);
    hcl::collect_uses(expression, uses_);
    const auto is_iterator = [&](const hcl::Traversal* traversal) {
      return std::ranges::find(iterators_, traversal->root()) != iterators_.end();
    };
    traversals.erase(std::remove_if(traversals.begin() + before, traversals.end(), is_iterator),
                     traversals.end());
  }

  void bind_dynamic(const hcl::Block& written, BlockGroup& group, Diagnostics& diagnostics) {
    hcl::BodyRules rules{{{"for_each", true}, {"iterator"}}, {{"content"}}};
    if (group.schema.nesting == Nesting::map) rules.attributes.push_back({"labels", true});
    const std::size_t errors = diagnostics.error_count();
    const hcl::Content content = written.body->content(rules, diagnostics);
    if (diagnostics.error_count() != errors) return;

    Repetition repetition{.collection = content.find("for_each")->expression,
                          .iterator = group.schema.name};
    const hcl::Attribute* iterator = content.find("iterator");
    if (iterator != nullptr &&
        !read_iterator(*iterator->expression, repetition.iterator, diagnostics)) {
      return;
    }
    if (const hcl::Attribute* labels = content.find("labels")) {
      repetition.label = read_label(*labels->expression, diagnostics);
      if (repetition.label == nullptr) return;
    }
    if (!check_one_content(written, content, diagnostics)) return;

    note_uses(*repetition.collection);
    iterators_.push_back(repetition.iterator);
    if (repetition.label != nullptr) note_uses(*repetition.label);
    auto body = bind(*content.blocks[0].body, group.schema.block, repetition.content_problems);
    iterators_.pop_back();
    group.blocks.push_back({std::move(body), written.header, "", std::move(repetition)});
    group.is_dynamic = true;
  }

  hcl::Uses uses_;
  std::vector<std::string> iterators_;  // Of the dynamic blocks around the current body.
};

}  // namespace

void check_block_count(const NestedBlock& schema, const std::vector<const BoundBlock*>& blocks,
                       const Range& missing_item, Diagnostics& diagnostics) {
  if (schema.nesting == Nesting::map) return;
  const bool single = schema.nesting == Nesting::single || schema.nesting == Nesting::group;
  const std::int64_t most = single ? 1 : schema.max_items;
  const std::string& name = schema.name;
  if (std::ssize(blocks) < schema.min_items) {
    diagnostics
        .error("too-few-blocks"_code, single ? fmt::format("Missing {} block", name)
                                             : fmt::format("Insufficient {} blocks", name))
        .at(missing_item)
        .because(fmt::format("The number of {} blocks must be at least {}, but is {}.", quote(name),
                             schema.min_items, blocks.size()))
        .fix(fmt::format("Add a block: {} {{ ... }}", name));
  } else if (most > 0 && std::ssize(blocks) > most) {
    const BoundBlock& extra = *blocks[static_cast<std::size_t>(most)];
    diagnostics
        .error("too-many-blocks"_code, single ? fmt::format("Duplicate {} block", name)
                                              : fmt::format("Too many {} blocks", name))
        .at(single ? extra.header : extra.body->missing_item)
        .because(fmt::format("The number of {} blocks must be at most {}, but is {}.", quote(name),
                             most, blocks.size()))
        .fix("Remove this block, or merge it into an earlier one.");
  }
}

Decoder::Decoder(const hcl::Body& body, BlockPtr block, Diagnostics& diagnostics) {
  Binder binder;
  auto bound = binder.bind(body, std::move(block), diagnostics);
  bound->uses = binder.take_uses();
  bound_ = std::move(bound);
}

const hcl::Uses& Decoder::uses() const {
  static const hcl::Uses none;
  return bound_ ? bound_->uses : none;
}

}  // namespace loam::schema
