#pragma once

#include <mutex>

#include "hcl/literals.h"
#include "testing/run/variables.h"

namespace loam::testing {

/// Lends the module under test the settings of a test file's `provider` blocks, which may use
/// names that the module does not have. Thread-safe, while nothing else uses the variables.
class ProviderBodies {
 public:
  explicit ProviderBodies(Variables& variables) : variables_(variables) {}

  /// `body`, with each argument that refers only to `var` and `run` replaced by its value.
  /// This must outlive the result.
  [[nodiscard]] hcl::BodyPtr settled(hcl::BodyPtr body);

 private:
  class Body;
  void settle(hcl::Attribute& attribute);

  std::mutex mutex_;  // Guards the rest.
  Variables& variables_;
  hcl::Literals literals_;
};

}  // namespace loam::testing
