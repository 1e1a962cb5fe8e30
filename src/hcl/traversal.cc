#include "hcl/traversal.h"

#include "hcl/eval/member.h"

namespace loam::hcl {

std::string Traversal::text() const {
  Path path;
  for (const Step& step : std::span(steps).subspan(1)) path.push_back(step.step);
  return std::string(root()) + path_text(path);
}

Value traverse(Value value, std::span<const Step> steps, Diagnostics& diagnostics) {
  for (const Step& step : steps) {
    std::optional<Value> next = member(value, step, &diagnostics);
    if (!next) return Value::unknown();
    value = std::move(*next);
  }
  return value;
}

}  // namespace loam::hcl
