#include "render/run/words.h"

#include <fmt/core.h>

#include "base/strings.h"

namespace loam::render {

std::string object_name(const address::Instance& address, std::string_view deposed) {
  if (deposed.empty()) return address.text();
  return fmt::format("{} (deposed object {})", address.text(), deposed);
}

std::vector<std::string_view> output_lines(std::string_view output) {
  std::vector<std::string_view> lines;
  for (const std::string_view row : split(output, '\n')) {
    for (const std::string_view line : split(row, '\r')) {
      const std::size_t last = line.find_last_not_of(" \t\v\f");
      if (last != std::string_view::npos) lines.push_back(line.substr(0, last + 1));
    }
  }
  return lines;
}

std::string_view interrupt_notice(bool fatal) {
  return fatal ? "Two interrupts received. Loam is exiting at once; the next run recovers what "
                 "was recorded and names the operations that were still running."
               : "Interrupt received. Loam starts nothing new, and saves the state when the "
                 "running operations have ended. Interrupt again to exit at once.";
}

}  // namespace loam::render
