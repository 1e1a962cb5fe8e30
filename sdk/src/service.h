#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "call_state.h"
#include "model.h"
#include "wire/protocol.h"

namespace loam::sdk::detail {

/// Answers the calls of the protocol for one provider process. Thread-safe.
class Service {
 public:
  /// The catalogue must outlive it.
  explicit Service(const Catalogue& catalogue) : catalogue_(catalogue) {}

  /// Takes and gives encoded messages. All that goes wrong is a diagnostic in the reply.
  [[nodiscard]] std::string answer(wire::Method method, const std::string& request);

 private:
  [[nodiscard]] CallState begin_call() const;
  void configure(const Value& config, CallState& call);

  const Catalogue& catalogue_;
  Cancellation stop_;

  mutable std::mutex mutex_;  // Guards the rest.
  std::shared_ptr<const void> settings_;
  SecretTexts secret_settings_;
};

}  // namespace loam::sdk::detail
