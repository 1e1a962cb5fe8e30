#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "address/address.h"

namespace loam::state {

enum class CheckStatus : std::uint8_t { unknown, pass, fail, error };
enum class CheckKind : std::uint8_t { resource, output, check, variable };

/// The conditions of one instance.
struct CheckedObject {
  address::ModuleInstance module;
  address::InstanceKey key;  // Of a resource.
  CheckStatus status = CheckStatus::unknown;
  std::vector<std::string> failure_messages;
  friend bool operator==(const CheckedObject&, const CheckedObject&) = default;
};

/// The conditions of one block of the configuration.
struct CheckResult {
  CheckKind kind = CheckKind::resource;
  address::ModulePath module;
  address::Resource resource;  // For other kinds than resources, only the name is set.
  CheckStatus status = CheckStatus::unknown;
  std::vector<CheckedObject> objects;

  /// `module.a.output.id`, and `module.a[0].output.id`.
  [[nodiscard]] std::string address() const;
  [[nodiscard]] std::string address_of(const CheckedObject& object) const;
  friend bool operator==(const CheckResult&, const CheckResult&) = default;
};

}  // namespace loam::state
