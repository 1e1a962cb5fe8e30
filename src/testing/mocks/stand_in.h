#pragma once

#include <memory>

#include "provider/provider.h"

namespace loam::testing {

/// Answers for the objects of one block without touching anything: see `make_up`. It asks `real`,
/// which need not be configured, only to validate and to run functions.
[[nodiscard]] std::unique_ptr<provider::Provider> make_stand_in(provider::Provider& real,
                                                                schema::BlockPtr block,
                                                                Value given);

}  // namespace loam::testing
