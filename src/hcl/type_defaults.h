#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "value/value.h"

namespace loam::hcl {

/// The defaults at one level of a type constraint, and the way to those below it.
struct TypeDefaults {
  using Ptr = std::shared_ptr<const TypeDefaults>;

  std::map<std::string, Value, std::less<>> values;   // Of an object's attributes; filled already.
  std::map<std::string, Ptr, std::less<>> of_member;  // By attribute, or by a tuple's position.
  Ptr of_each;                                        // For the elements of a collection.

  /// Puts defaults in place of absent and null attributes. The result still needs converting.
  [[nodiscard]] Value fill(const Value& value) const;
};

}  // namespace loam::hcl
