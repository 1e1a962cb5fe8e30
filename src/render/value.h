#pragma once

#include <string>

#include "value/value.h"

namespace loam::render {

/// As `console` and `output NAME` print a value, without a final line end. Marked parts are hidden.
[[nodiscard]] std::string value_text(const Value& value);

}  // namespace loam::render
