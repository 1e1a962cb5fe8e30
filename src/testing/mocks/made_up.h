#pragma once

#include <string_view>

#include "provider/provider.h"

namespace loam::testing {

/// The object that a mock makes of a configuration: each computed attribute that is not set has
/// its value from `given`, or else a made-up one that depends only on `type` and its name.
/// `given` is an object, a map or null.
[[nodiscard]] provider::ObjectReply make_up(const schema::Block& block, std::string_view type,
                                            const Value& config, const Value& given);

}  // namespace loam::testing
