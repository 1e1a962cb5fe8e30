#pragma once

#include <memory>
#include <string>

#include "base/cancellation.h"
#include "stack/options.h"

namespace loam::net::aws {
class Session;
}

namespace loam::stack {

/// A role, which is assumed on first use and again before its credentials expire. Thread-safe.
class Identity {
 public:
  Identity(const Options& options, const Role& role, const Cancellation& cancellation);

  /// Throws if the role cannot be assumed.
  void export_to(Environment& environment) const;

 private:
  std::shared_ptr<const net::aws::Session> session_;
};

/// Whom AWS takes a caller for.
struct Caller {
  std::string account;
  std::string arn;
  std::string user_id;
};

/// Throws if there is no answer.
[[nodiscard]] Caller ask_for_caller(Environment environment, const std::string& directory,
                                    const Cancellation& cancellation);

/// Empty if the account has none. Throws if there is no answer.
[[nodiscard]] std::string ask_for_account_alias(Environment environment,
                                                const std::string& directory,
                                                const Cancellation& cancellation);

}  // namespace loam::stack
