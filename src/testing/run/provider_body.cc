#include "testing/run/provider_body.h"

#include <algorithm>

namespace loam::testing {

/// Settles as it is read, because only the provider's schema says what a body holds.
class ProviderBodies::Body final : public hcl::Body {
 public:
  Body(ProviderBodies& owner, hcl::BodyPtr inner) : owner_(owner), inner_(std::move(inner)) {}

  [[nodiscard]] hcl::Content content(const hcl::BodyRules& rules,
                                     Diagnostics& diagnostics) const override {
    return settled(inner_->content(rules, diagnostics));
  }
  [[nodiscard]] hcl::Content partial_content(const hcl::BodyRules& rules,
                                             Diagnostics& diagnostics) const override {
    return settled(inner_->partial_content(rules, diagnostics));
  }
  [[nodiscard]] std::vector<hcl::Attribute> attributes(Diagnostics& diagnostics) const override {
    return settled({inner_->attributes(diagnostics)}).attributes;
  }
  [[nodiscard]] Range missing_item_range() const override { return inner_->missing_item_range(); }
  [[nodiscard]] bool empty() const override { return inner_->empty(); }
  void collect_uses(hcl::Uses& uses) const override { inner_->collect_uses(uses); }

 private:
  [[nodiscard]] hcl::Content settled(hcl::Content found) const {
    for (hcl::Attribute& attribute : found.attributes) owner_.settle(attribute);
    for (hcl::Block& block : found.blocks) block.body = owner_.settled(block.body);
    if (found.rest) found.rest = owner_.settled(found.rest);
    return found;
  }

  ProviderBodies& owner_;
  hcl::BodyPtr inner_;
};

hcl::BodyPtr ProviderBodies::settled(hcl::BodyPtr body) {
  return std::make_shared<Body>(*this, std::move(body));
}

void ProviderBodies::settle(hcl::Attribute& attribute) {
  hcl::Uses uses;
  hcl::collect_uses(*attribute.expression, uses);
  const auto is_of_test = [](const hcl::Traversal* traversal) {
    return traversal->root() == "var" || traversal->root() == "run";
  };
  if (uses.traversals.empty() || !std::ranges::all_of(uses.traversals, is_of_test)) return;

  // A failure is left for the engine to report, which it does only if the provider is needed.
  const std::scoped_lock lock(mutex_);
  Diagnostics problems;
  const Variables::Scope scope(variables_, Variables::Level::run);
  Value value = hcl::evaluate(*attribute.expression, scope, problems);
  if (problems.has_errors()) return;
  attribute.expression = literals_.make(std::move(value), hcl::range_of(*attribute.expression));
}

}  // namespace loam::testing
