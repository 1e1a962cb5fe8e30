#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "render/run_view.h"

namespace loam::render {

struct Extent {
  std::size_t columns = 0;
  std::size_t rows = 0;
};

/// The bottom of a terminal, below all that was printed.
struct StatusArea {
  std::function<Extent()> size;  // Of the whole terminal, now.
  /// Whole lines, in place of the last; none clears it.
  std::function<void(const std::string&)> show;
};

struct LiveTiming {
  std::chrono::milliseconds delay{700};  // A phase that is over sooner shows nothing.
  std::chrono::milliseconds frame{200};
};

/// The view for people, with the progress of the current phase kept up to date below it.
[[nodiscard]] std::unique_ptr<RunView> make_live_view(const Options& options, Streams streams,
                                                      StatusArea area, LiveTiming timing = {});

}  // namespace loam::render
