#include "state/checks.h"

namespace loam::state {
namespace {

std::string local_check_address(const CheckResult& check) {
  switch (check.kind) {
    case CheckKind::output: return "output." + check.resource.name;
    case CheckKind::check: return "check." + check.resource.name;
    case CheckKind::variable: return "var." + check.resource.name;
    default: return check.resource.text();
  }
}

}  // namespace

std::string CheckResult::address() const {
  return module.text() + (module.is_root() ? "" : ".") + local_check_address(*this);
}

std::string CheckResult::address_of(const CheckedObject& object) const {
  return object.module.qualify(local_check_address(*this)) + object.key.text();
}

}  // namespace loam::state
