#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  loam::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
