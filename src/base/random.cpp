#include "base/random.hpp"

#include <random>

#include "base/format.hpp"

namespace gpudibs {

std::uint64_t random_below(std::uint64_t limit) {
  // std::random_device's default source runs CPUID first, which is slow in a virtual machine.
  std::random_device source("/dev/urandom");
  return std::uniform_int_distribution<std::uint64_t>(0, limit - 1)(source);
}

std::string random_id() {
  return text::format("{:010x}", random_below(std::uint64_t{1} << 40U));
}

}  // namespace gpudibs
