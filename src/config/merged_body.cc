#include "config/merged_body.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"

namespace loam::config {
namespace {

std::string_view made_type(const hcl::Block& block) {
  return block.type == "dynamic" && !block.labels.empty() ? block.labels.front() : block.type;
}

class MergedBody : public hcl::Body {
 public:
  enum class Clash : std::uint8_t { refuse, second_wins };

  MergedBody(hcl::BodyPtr first, hcl::BodyPtr second, Clash clash)
      : first_(std::move(first)), second_(std::move(second)), clash_(clash) {}

  hcl::Content content(const hcl::BodyRules& rules, Diagnostics& diagnostics) const override {
    return read(&hcl::Body::content, rules, diagnostics);
  }
  hcl::Content partial_content(const hcl::BodyRules& rules,
                               Diagnostics& diagnostics) const override {
    return read(&hcl::Body::partial_content, rules, diagnostics);
  }
  std::vector<hcl::Attribute> attributes(Diagnostics& diagnostics) const override {
    std::vector<hcl::Attribute> merged = first_->attributes(diagnostics);
    merge_attributes(merged, second_->attributes(diagnostics), diagnostics);
    return merged;
  }
  Range missing_item_range() const override { return first_->missing_item_range(); }
  bool empty() const override { return first_->empty() && second_->empty(); }
  void collect_uses(hcl::Uses& uses) const override {
    first_->collect_uses(uses);
    second_->collect_uses(uses);
  }

 private:
  using Reader = hcl::Content (hcl::Body::*)(const hcl::BodyRules&, Diagnostics&) const;

  hcl::Content read(Reader reader, const hcl::BodyRules& rules, Diagnostics& diagnostics) const {
    hcl::BodyRules relaxed = rules;
    for (hcl::AttributeRule& rule : relaxed.attributes) rule.required = false;
    hcl::Content second = (*second_.*reader)(relaxed, diagnostics);
    // The first body reports a required argument that neither has.
    for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
      const hcl::AttributeRule& rule = rules.attributes[i];
      relaxed.attributes[i].required = rule.required && second.find(rule.name) == nullptr;
    }
    hcl::Content merged = (*first_.*reader)(relaxed, diagnostics);

    merge_attributes(merged.attributes, std::move(second.attributes), diagnostics);
    if (clash_ == Clash::second_wins) {
      std::erase_if(merged.blocks, [&](const hcl::Block& block) {
        return std::ranges::find(second.blocks, made_type(block), made_type) != second.blocks.end();
      });
    }
    std::ranges::move(second.blocks, std::back_inserter(merged.blocks));
    if (merged.rest && second.rest) {
      merged.rest = std::make_shared<MergedBody>(merged.rest, second.rest, clash_);
    }
    return merged;
  }

  void merge_attributes(std::vector<hcl::Attribute>& merged, std::vector<hcl::Attribute> added,
                        Diagnostics& diagnostics) const {
    for (hcl::Attribute& attribute : added) {
      const auto earlier = std::ranges::find(merged, attribute.name, &hcl::Attribute::name);
      if (earlier == merged.end()) {
        merged.push_back(std::move(attribute));
      } else if (clash_ == Clash::second_wins) {
        *earlier = std::move(attribute);
      } else {
        diagnostics.error("argument-also-escaped"_code, "Duplicate argument")
            .at(attribute.name_range)
            .because(fmt::format("{} is already set at {}.", quote(attribute.name),
                                 earlier->name_range.place()))
            .fix("Set it either inside the _ block or outside it.");
      }
    }
  }

  hcl::BodyPtr first_;
  hcl::BodyPtr second_;
  Clash clash_;
};

}  // namespace

hcl::BodyPtr join_bodies(hcl::BodyPtr first, hcl::BodyPtr second) {
  return std::make_shared<MergedBody>(std::move(first), std::move(second),
                                      MergedBody::Clash::refuse);
}

hcl::BodyPtr override_body(hcl::BodyPtr base, hcl::BodyPtr top) {
  return std::make_shared<MergedBody>(std::move(base), std::move(top),
                                      MergedBody::Clash::second_wins);
}

}  // namespace loam::config
