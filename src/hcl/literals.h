#pragma once

#include <memory>

#include "hcl/expression.h"

namespace loam::hcl {

struct Arena;

/// Makes and owns expressions that stand for given values. Not thread-safe.
class Literals {
 public:
  Literals();
  Literals(const Literals&) = delete;
  Literals& operator=(const Literals&) = delete;
  ~Literals();

  /// `range` is where errors about the value point.
  [[nodiscard]] const Expression* make(Value value, const Range& range);

 private:
  std::unique_ptr<Arena> arena_;
};

}  // namespace loam::hcl
