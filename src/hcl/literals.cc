#include "hcl/literals.h"

#include "hcl/tree.h"

namespace loam::hcl {

Literals::Literals() : arena_(std::make_unique<Arena>()) {}

Literals::~Literals() = default;

const Expression* Literals::make(Value value, const Range& range) {
  Expression* node = arena_->make(NodeKind::literal, range);
  node->fold(std::move(value));
  return node;
}

}  // namespace loam::hcl
