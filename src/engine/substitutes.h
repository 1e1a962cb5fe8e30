#pragma once

#include "provider/provider.h"

namespace loam::engine {

/// Lets a test keep objects away from their real providers. Thread-safe.
class Substitutes {
 public:
  virtual ~Substitutes() = default;

  /// A mocked configuration has no settings, and its process is never configured.
  [[nodiscard]] virtual bool is_mocked(const address::ProviderConfig& config) const = 0;
  /// What serves an object: `real`, or a stand-in that lives as long as this does.
  [[nodiscard]] virtual provider::Provider& provider_for(const address::Instance& object,
                                                         const address::ProviderConfig& config,
                                                         const schema::Schema& schema,
                                                         provider::Provider& real) = 0;
};

}  // namespace loam::engine
