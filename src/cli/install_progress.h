#pragma once

#include "cli/invocation.h"
#include "project/init.h"

namespace loam::cli {

/// Shows the steps of `init`, `get` and `providers lock`, as text or as events.
[[nodiscard]] inline project::Progress install_progress(Invocation& invocation) {
  return {.heading =
              [&invocation](const std::string& text) {
                invocation.view().message(invocation.json_events
                                              ? text
                                              : invocation.styled("\n[bold]" + text + "[reset]"));
              },
          .line = [&invocation](const std::string& text) { invocation.view().message(text); }};
}

}  // namespace loam::cli
