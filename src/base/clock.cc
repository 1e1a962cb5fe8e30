#include "base/clock.h"

#include <fmt/core.h>

#include <array>
#include <ctime>

namespace loam {

std::string current_timestamp(int fraction_digits) {
  std::timespec now{};
  std::timespec_get(&now, TIME_UTC);
  std::tm parts{};
  gmtime_r(&now.tv_sec, &parts);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", &parts);
  const std::string fraction = fmt::format(".{:09}", now.tv_nsec);
  return fmt::format("{}{:.{}}Z", text.data(), fraction,
                     fraction_digits > 0 ? fraction_digits + 1 : 0);
}

}  // namespace loam
