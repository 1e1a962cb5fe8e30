#pragma once

#include <memory>

#include "base/file.h"
#include "config/load.h"

namespace loam::config {

/// Loads files from memory, finding each module by its source.
inline std::unique_ptr<Config> load_texts(TextsByPath texts, Diagnostics& diagnostics,
                                          EarlyContext context = {.directory = "/project"},
                                          const std::string& host = "registry.opentofu.org") {
  const SnapshotFiles files(std::move(texts));
  const auto locate = [](const Config& child, Diagnostics&) {
    return std::optional(resolve_path(child.parent->directory, child.source));
  };
  return Loader(files, std::move(context), diagnostics)
      .load_tree(locate, [&](const auto&) { return host; }, diagnostics);
}

}  // namespace loam::config
