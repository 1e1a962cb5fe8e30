#pragma once

// The C library's `log` and `pow` differ from OpenTofu's in the last bit, which `floor` and `ceil`
// turn into a whole step: log(243, 3) must be exactly 5. These round the way OpenTofu does on
// x86-64.
namespace loam::functions {

[[nodiscard]] double natural_log(double x);
[[nodiscard]] double power(double base, double exponent);

}  // namespace loam::functions
