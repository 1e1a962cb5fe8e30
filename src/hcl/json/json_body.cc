#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/strings.h"
#include "hcl/body_rules.h"
#include "hcl/json/json_syntax.h"

namespace loam::hcl {
namespace {

constexpr std::string_view comment_property = "//";

std::string_view property_name(const Pair& property) { return property.key->constant.as_string(); }

bool is_json_null(const Expression& node) {
  return node.kind == NodeKind::literal && node.constant.is_null();
}

void report_json_type(const Expression& node, std::string_view purpose, Diagnostics& diagnostics) {
  diagnostics.error("wrong-json-type"_code, "Incorrect JSON value type")
      .at(start_of(node))
      .because(fmt::format("This value has to give {}.", purpose))
      .fix("Write a JSON object.");
}

/// The properties of an object, or of all the objects in an array.
std::vector<Pair> properties_of(const Expression& node, std::string_view purpose,
                                Diagnostics& diagnostics) {
  if (node.kind == NodeKind::object) return node.as<ObjectNode>().items;
  std::vector<Pair> properties;
  if (node.kind == NodeKind::tuple) {
    for (const Expression* item : node.as<ListNode>().items) {
      if (item->kind == NodeKind::object) {
        const std::vector<Pair>& more = item->as<ObjectNode>().items;
        properties.insert(properties.end(), more.begin(), more.end());
      } else {
        report_json_type(*item, purpose, diagnostics);
      }
    }
  } else if (!is_json_null(node)) {
    report_json_type(node, purpose, diagnostics);
  }
  return properties;
}

Attribute attribute_from(const Pair& property) {
  return {std::string(property_name(property)), property.value, property.key->range,
          property.key->range.through(property.value->range)};
}

void report_repeat(std::string summary, const Pair& property, const Range& earlier,
                   Diagnostics& diagnostics) {
  diagnostics.error("repeated-json-argument"_code, std::move(summary))
      .at(property.key->range)
      .because(fmt::format("The argument {} is already set at {}.", quote(property_name(property)),
                           earlier.place()))
      .fix("Remove one of the two.");
}

class JsonBody final : public Body {
 public:
  /// `rest`, if given, is what an earlier reading left of the node's properties.
  explicit JsonBody(const Expression& node, std::optional<std::vector<Pair>> rest = std::nullopt)
      : node_(node), rest_(std::move(rest)) {}

  Content content(const BodyRules& rules, Diagnostics& diagnostics) const override {
    std::vector<Pair> rest;
    Content content = sort_properties(rules, rest, diagnostics);
    for (const Pair& property : rest) {
      std::vector<std::string> names = unset_attributes(rules, content);
      for (std::string& type : block_types(rules)) names.push_back(std::move(type));
      diagnostics.error("unsupported-json-property"_code, "Extraneous JSON object property")
          .at(property.key->range)
          .within(property.key->range.through(property.value->range))
          .because(fmt::format("There is no argument or block type named {} here.",
                               quote(property_name(property))))
          .fix(did_you_mean(property_name(property), names, "Remove it."));
    }
    return content;
  }

  Content partial_content(const BodyRules& rules, Diagnostics& diagnostics) const override {
    std::vector<Pair> rest;
    Content content = sort_properties(rules, rest, diagnostics);
    content.rest = std::make_shared<JsonBody>(node_, std::move(rest));
    return content;
  }

  std::vector<Attribute> attributes(Diagnostics& diagnostics) const override {
    if (node_.kind != NodeKind::object) {
      report_json_type(node_, "the arguments of a block", diagnostics);
      return {};
    }
    std::vector<Attribute> found;
    std::unordered_map<std::string_view, Range> seen;
    for (const Pair& property : properties(diagnostics)) {
      const auto [earlier, is_new] = seen.emplace(property_name(property), property.key->range);
      if (is_new) {
        found.push_back(attribute_from(property));
      } else {
        report_repeat("Duplicate attribute definition", property, earlier->second, diagnostics);
      }
    }
    return found;
  }

  [[nodiscard]] Range missing_item_range() const override {
    return node_.kind == NodeKind::object ? last_byte(node_.range) : start_of(node_);
  }

  [[nodiscard]] bool empty() const override {
    Diagnostics ignored;
    return properties(ignored).empty();
  }

  void collect_uses(Uses& uses) const override {
    Diagnostics ignored;
    for (const Pair& property : properties(ignored)) hcl::collect_uses(*property.value, uses);
  }

 private:
  std::vector<Pair> properties(Diagnostics& diagnostics) const {
    if (rest_) return *rest_;
    std::vector<Pair> all = properties_of(node_, "the content of a block", diagnostics);
    std::erase_if(all, [](const Pair& item) { return property_name(item) == comment_property; });
    return all;
  }

  Content sort_properties(const BodyRules& rules, std::vector<Pair>& rest,
                          Diagnostics& diagnostics) const {
    Content content;
    for (const Pair& property : properties(diagnostics)) {
      const std::string_view name = property_name(property);
      if (const Attribute* earlier = content.find(name)) {
        report_repeat("Duplicate argument", property, earlier->name_range, diagnostics);
      } else if (allows_attribute(rules, name)) {
        content.attributes.push_back(attribute_from(property));
      } else if (const BlockRule* rule = find_block_rule(rules, name)) {
        Block start{.type = std::string(name), .type_range = property.key->range};
        add_blocks(*property.value, *rule, start, content.blocks, diagnostics);
      } else {
        rest.push_back(property);
      }
    }
    report_missing_attributes(rules, content, missing_item_range(), diagnostics);
    return content;
  }

  /// Each label is one level of objects. `start` has the labels of the levels above `node`.
  static void add_blocks(const Expression& node, const BlockRule& rule, Block& start,
                         std::vector<Block>& blocks, Diagnostics& diagnostics) {
    if (start.labels.size() == rule.labels.size())
      return add_bodies(node, start, blocks, diagnostics);
    const std::string purpose =
        fmt::format("the {} of each {} block", rule.labels[start.labels.size()], rule.type);
    const std::vector<Pair> labels = properties_of(node, purpose, diagnostics);
    if (labels.empty()) {
      diagnostics.error("missing-json-label"_code, "Missing block label")
          .at(start_of(node))
          .because(fmt::format("The property names here give {}, and there are none.", purpose))
          .fix("Add a property, or remove the empty value.");
    }
    for (const Pair& label : labels) {
      start.labels.emplace_back(property_name(label));
      start.label_ranges.push_back(label.key->range);
      add_blocks(*label.value, rule, start, blocks, diagnostics);
      start.labels.pop_back();
      start.label_ranges.pop_back();
    }
  }

  static void add_bodies(const Expression& node, const Block& start, std::vector<Block>& blocks,
                         Diagnostics& diagnostics) {
    const auto add = [&](const Expression& body) {
      Block& block = blocks.emplace_back(start);
      block.body = std::make_shared<JsonBody>(body);
      block.header = first_byte(node.range);
    };
    if (node.kind == NodeKind::object) {
      add(node);
    } else if (node.kind == NodeKind::tuple) {
      for (const Expression* item : node.as<ListNode>().items) add(*item);
    } else if (!is_json_null(node)) {
      report_json_type(node, fmt::format("the content of a {} block", start.type), diagnostics);
    }
  }

  const Expression& node_;
  std::optional<std::vector<Pair>> rest_;
};

}  // namespace

BodyPtr make_json_body(const Expression& root, Diagnostics& diagnostics) {
  if (root.kind == NodeKind::object || root.kind == NodeKind::tuple) {
    return std::make_shared<JsonBody>(root);
  }
  diagnostics.error("json-root-not-object"_code, "Root value must be object")
      .at(root.range)
      .because("A file in JSON syntax holds one object, or an array of objects.")
      .fix("Write {\"name\": value}.");
  return empty_body(root.range);
}

}  // namespace loam::hcl
