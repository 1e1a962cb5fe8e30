// State files and saved plans.

#include <zlib.h>

#include "harness.h"
#include "plan/file.h"
#include "state/format.h"

namespace loam::fuzz {
namespace {

/// Sets a saved plan's length and checksum, which would otherwise stop every mutation at the door.
std::string resealed(std::string file) {
  constexpr std::size_t length_at = 12;
  constexpr std::size_t checksum_at = 20;
  constexpr std::size_t body_at = 24;
  if (file.size() < body_at) return file;
  const auto put = [&file](std::size_t from, std::size_t to, std::uint64_t number) {
    for (std::size_t i = from; i < to; ++i, number >>= 8) file[i] = static_cast<char>(number);
  };
  const std::size_t size = file.size() - body_at;
  put(length_at, checksum_at, size);
  put(checksum_at, body_at, crc32_z(0, reinterpret_cast<const Bytef*>(&file[body_at]), size));
  return file;
}

}  // namespace

void try_input(std::string_view bytes) {
  Diagnostics diagnostics;
  if (plan::looks_like_plan(bytes)) {
    if (const auto saved = plan::decode_plan(resealed(std::string(bytes)), "plan", diagnostics)) {
      require(plan::decode_plan(plan::encode_plan(*saved), "plan", diagnostics).has_value(),
              "a written plan can be read");
    }
  } else if (const auto stored = state::read_state(std::string(bytes), "state", diagnostics)) {
    require(state::read_state(state::write_state(*stored), "state", diagnostics).has_value(),
            "a written state can be read");
  }
}

}  // namespace loam::fuzz
