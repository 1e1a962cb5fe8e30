#pragma once

#include <cstdint>
#include <string_view>

#include "plan/plan.h"

namespace loam::event {

enum class Kind : std::uint8_t {
  refresh_start,
  refresh_complete,
  apply_start,  // Also the read of a data source, with `Action::read`.
  apply_complete,
  apply_errored,
  provision_start,
  provision_output,
  provision_complete,
  provision_errored,
  plan_import_start,  // An `import` block, while planning.
  apply_import_start,
  apply_import_complete,
  import_start,  // The `import` command.
  import_complete,
  forget_start,
  forget_complete,
  open_start,  // Ephemeral resources.
  open_complete,
  open_deferred,
  renew_start,
  renew_complete,
  close_start,
  close_complete,
};

/// One thing that happened to one object. Valid only during the call that reports it.
struct Event {
  Kind kind;
  const address::Instance& address;
  std::string_view deposed;
  plan::Action action = plan::Action::no_op;  // Create, read, update or destroy; never a replace.
  Value object;                               // With marks; views take its `id` or `name` from it.
  std::string_view provisioner;
  std::string_view text;  // A line of a provisioner's output, or an import id.
};

/// Called from many threads at once. The base class ignores everything.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void report(const Event& /*event*/) {}
};

}  // namespace loam::event
