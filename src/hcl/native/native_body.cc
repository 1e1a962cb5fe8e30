#include "hcl/native/native_body.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "hcl/body_rules.h"

namespace loam::hcl {
namespace {

bool check_labels(const Block& block, const BlockRule& rule, Diagnostics& diagnostics) {
  const std::size_t given = block.labels.size();
  const std::size_t wanted = rule.labels.size();
  if (given == wanted) return true;
  std::string form = block.type;
  for (const std::string_view label : rule.labels) form += fmt::format(" \"{}\"", label);
  const Range start = block.body->missing_item_range();
  const Range brace{start.file, start.begin, start.begin + 1};
  Diagnostic& error =
      given > wanted ? diagnostics.error("extra-label"_code, "Extraneous label for " + block.type)
                           .at(block.label_ranges[wanted])
                     : diagnostics
                           .error("missing-label"_code,
                                  fmt::format("Missing {} for {}", rule.labels[given], block.type))
                           .at(brace);
  error.within(block.type_range.through(brace))
      .because(fmt::format("A {} block takes {}, and this has {}.", block.type,
                           counted(wanted, "label"), given))
      .fix(fmt::format("Write it as {} {{ ... }}.", form));
  return false;
}

void report_unsupported(const Attribute& attribute, const BodyRules& rules, const Content& content,
                        Diagnostics& diagnostics) {
  diagnostics.error("unsupported-argument"_code, "Unsupported argument")
      .at(attribute.name_range)
      .because(fmt::format("There is no argument named \"{}\" here.", attribute.name))
      .fix(find_block_rule(rules, attribute.name) != nullptr
               ? fmt::format("It is a block: write {} {{ ... }}, with no equals sign.",
                             attribute.name)
               : did_you_mean(attribute.name, unset_attributes(rules, content), "Remove it."));
}

void report_unsupported(const Block& block, const BodyRules& rules, Diagnostics& diagnostics) {
  diagnostics.error("unsupported-block"_code, "Unsupported block type")
      .at(block.type_range)
      .because(fmt::format("There is no block of type \"{}\" here.", block.type))
      .fix(allows_attribute(rules, block.type)
               ? fmt::format("It is an argument: write {} = ..., with an equals sign.", block.type)
               : did_you_mean(block.type, block_types(rules), "Remove it."));
}

class NativeBody final : public Body {
 public:
  NativeBody(NativeItems items, const Range& opener) : items_(std::move(items)), opener_(opener) {}

  Content content(const BodyRules& rules, Diagnostics& diagnostics) const override {
    NativeItems rest;
    Content content = sort_items(rules, rest, diagnostics);
    for (const Attribute& attribute : rest.attributes) {
      report_unsupported(attribute, rules, content, diagnostics);
    }
    for (const Block& block : rest.blocks) report_unsupported(block, rules, diagnostics);
    return content;
  }

  Content partial_content(const BodyRules& rules, Diagnostics& diagnostics) const override {
    NativeItems rest;
    Content content = sort_items(rules, rest, diagnostics);
    content.rest = make_native_body(std::move(rest), opener_);
    return content;
  }

  std::vector<Attribute> attributes(Diagnostics& diagnostics) const override {
    if (!items_.blocks.empty()) {
      const Block& block = items_.blocks.front();
      diagnostics.error("unexpected-block"_code, fmt::format("Unexpected \"{}\" block", block.type))
          .at(block.type_range)
          .because("Only arguments are allowed here.")
          .fix(fmt::format("For an object, write {} = {{ ... }}.", block.type));
    }
    return items_.attributes;
  }

  [[nodiscard]] Range missing_item_range() const override { return opener_; }

  [[nodiscard]] bool empty() const override {
    return items_.attributes.empty() && items_.blocks.empty();
  }

  void collect_uses(Uses& uses) const override {
    for (const Attribute& attribute : items_.attributes) {
      hcl::collect_uses(*attribute.expression, uses);
    }
    for (const Block& block : items_.blocks) block.body->collect_uses(uses);
  }

 private:
  Content sort_items(const BodyRules& rules, NativeItems& rest, Diagnostics& diagnostics) const {
    Content content;
    for (const Attribute& attribute : items_.attributes) {
      auto& into = allows_attribute(rules, attribute.name) ? content.attributes : rest.attributes;
      if (into.empty()) into.reserve(items_.attributes.size());
      into.push_back(attribute);
    }
    report_missing_attributes(rules, content, opener_, diagnostics);
    for (const Block& block : items_.blocks) {
      const BlockRule* rule = find_block_rule(rules, block.type);
      if (rule == nullptr) {
        rest.blocks.push_back(block);
      } else if (check_labels(block, *rule, diagnostics)) {
        content.blocks.push_back(block);
      }
    }
    return content;
  }

  NativeItems items_;
  Range opener_;
};

}  // namespace

BodyPtr make_native_body(NativeItems items, const Range& opener) {
  return std::make_shared<NativeBody>(std::move(items), opener);
}

}  // namespace loam::hcl
