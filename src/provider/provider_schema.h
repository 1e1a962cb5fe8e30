#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "address/address.h"
#include "hcl/function.h"
#include "schema/schema.h"

namespace loam::provider {

/// A function's declaration; `run` is empty.
using FunctionSignature = hcl::Function;

/// All that a provider says of itself. Types are decoded on first use. Thread-safe.
class ProviderSchema {
 public:
  virtual ~ProviderSchema() = default;

  [[nodiscard]] virtual schema::Schema settings() const = 0;  // Never empty.
  [[nodiscard]] virtual schema::Schema meta() const = 0;
  /// Empty if there is no such type.
  [[nodiscard]] virtual schema::Schema find(address::Mode mode, std::string_view type) const = 0;
  [[nodiscard]] virtual std::vector<std::string> types(address::Mode mode) const = 0;
  [[nodiscard]] virtual std::vector<FunctionSignature> functions() const = 0;
  [[nodiscard]] virtual std::string function_summary(std::string_view /*name*/) const { return {}; }
  /// Whether it wants to be asked to plan a destroy.
  [[nodiscard]] virtual bool plans_destroy() const = 0;
};
using ProviderSchemaPtr = std::shared_ptr<const ProviderSchema>;

}  // namespace loam::provider
