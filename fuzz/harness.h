#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "base/diagnostic.h"

namespace loam::fuzz {

/// Each program defines this. No input may crash it, hang it or fail a `require`.
void try_input(std::string_view bytes);

inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "Broken rule: %s\n", rule);
  std::abort();
}

inline void require_sound_ranges(const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    for (const Range& range : {diagnostic.range, diagnostic.context}) {
      require(!range || (range.begin <= range.end && range.end <= range.file->text().size()),
              "a diagnostic points into its file");
    }
  }
}

}  // namespace loam::fuzz
