#pragma once

#include <vector>

#include "value/value.h"

namespace loam {

/// Puts unmarked elements of one type in `set_order_less` order, and drops those that are known
/// to repeat.
void arrange_set(std::vector<Value>& elements);

}  // namespace loam
