#include <cstddef>

#include "target.hpp"

// NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer calls it
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  gpudibs::unless_refused([&] { gpudibs::fuzz({data, size}); });
  return 0;
}
