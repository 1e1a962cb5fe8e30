#include "stack/run/mocks.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "stack/run/outputs.h"

namespace loam::stack {

bool rests_on_mocks(Session& session, const ReadRequest& request, const Section& dependency) {
  ReadRequest without = request;
  without.outputs = [&](const Section& other, Diagnostics& problems) {
    const Value outputs = request.outputs(other, problems);
    return other.range == dependency.range ? without_values(outputs) : outputs;
  };
  Diagnostics reported_by_the_caller;
  const Value known = read_unit(session, request, reported_by_the_caller).merged.as_value();
  const Value unknown = read_unit(session, without, reported_by_the_caller).merged.as_value();
  return !unknown.is_wholly_known() && unknown != known;
}

void refuse_mocks(const Section& dependency, Diagnostics& diagnostics) {
  diagnostics.error(not_applied_code, "Dependency has no outputs")
      .at(dependency.range)
      .because(fmt::format("The dependency {} is disabled or skips its outputs, and mock_outputs "
                           "are never applied.",
                           quote(dependency.label)))
      .fix("Put values that are meant to be applied in locals or inputs.");
}

}  // namespace loam::stack
