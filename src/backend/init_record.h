#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "backend/settings.h"

// What `init` remembers of the backend, in `terraform.tfstate` of the data directory. Other engines
// use the same file.
namespace loam::backend {

struct InitRecord {
  std::string type;        // Empty if there is no backend on record.
  std::string settings;    // JSON, with those from `-backend-config`.
  std::uint64_t hash = 0;  // Of the block alone.
};

/// Nothing after an error.
[[nodiscard]] std::optional<InitRecord> read_init_record(const Site& site,
                                                         Diagnostics& diagnostics);
void write_init_record(const Site& site, const InitRecord& record);

}  // namespace loam::backend
