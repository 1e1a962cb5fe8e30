#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace loam::test {

/// Runs a RapidCheck property on the same cases every time.
inline void check_property(void (*property)()) {
  ::setenv("RC_PARAMS", "seed=20240611 max_success=300", 1);
  EXPECT_TRUE(rc::check(property));
}

inline int pick_below(int bound) { return *rc::gen::resize(100, rc::gen::inRange(0, bound)); }

}  // namespace loam::test
