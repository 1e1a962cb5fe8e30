#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/remote/remote.h"
#include "server/model/records.h"

namespace loam::cli::remote {

/// What deployments and previews share: the source, inputs, environment and labels.
[[nodiscard]] Flags settings_flags();

/// Fills in what the flags say, and uploads a local source if all else is sound. Gives the paths of
/// the fields that were set, for an `updateMask`. Nothing after an error, or after a no:
/// if `creates_resources`, a local state that would be left behind is worth a question.
[[nodiscard]] std::optional<std::vector<std::string>> read_settings(const Remote& remote,
                                                                    server::Settings& settings,
                                                                    bool creates_resources);

/// The items of all uses of a flag. They are parted by commas or, as in gcloud, by TEXT if the
/// value starts with `^TEXT^`.
[[nodiscard]] std::vector<std::string> list_items(const Arguments& arguments,
                                                  std::string_view flag);

}  // namespace loam::cli::remote
