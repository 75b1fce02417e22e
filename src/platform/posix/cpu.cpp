#include "platform/cpu.hpp"

#include <algorithm>
#include <array>

#ifdef __x86_64__
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace gpudibs::platform {

#ifdef __x86_64__

// Reads CPUID directly, since the names that __builtin_cpu_supports knows differ between compilers.
bool cpu_supports(std::string_view flag) {
  struct Bit {
    std::string_view flag;
    unsigned leaf, word, bit;  // where CPUID has the flag; word 1 is ebx, 2 ecx, 3 edx
    unsigned saved_state = 0;  // the bits of XCR0 that the system must have enabled
  };
  constexpr unsigned avx = 0x6;
  constexpr unsigned avx512 = 0xE6;
  constexpr std::array<Bit, 15> bits{{
      {"sse", 1, 3, 25},
      {"sse2", 1, 3, 26},
      {"pni", 1, 2, 0},
      {"sse4_1", 1, 2, 19},
      {"sse4_2", 1, 2, 20},
      {"sse4a", 0x80000001, 2, 6},
      {"avx", 1, 2, 28, avx},
      {"f16c", 1, 2, 29, avx},
      {"fma", 1, 2, 12, avx},
      {"avx2", 7, 1, 5, avx},
      {"avx512f", 7, 1, 16, avx512},
      {"avx512bw", 7, 1, 30, avx512},
      {"avx512vl", 7, 1, 31, avx512},
      {"avx512_vnni", 7, 2, 11, avx512},
      {"amx_tile", 7, 3, 24, 0x60000},
  }};
  const auto has = [](unsigned leaf, unsigned word, unsigned bit) {
    std::array<unsigned, 4> words{};
    return __get_cpuid_count(leaf, 0, words.data(), &words[1], &words[2], &words[3]) != 0 &&
           ((words.at(word) >> bit) & 1U) != 0;
  };
  const auto* const found = std::ranges::find(bits, flag, &Bit::flag);
  if (found == bits.end() || !has(found->leaf, found->word, found->bit)) return false;
  unsigned saved = 0;  // NOLINT(misc-const-correctness): the instruction writes it
  if (has(1, 2, 27)) __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  return (saved & found->saved_state) == found->saved_state;
}

#else

bool cpu_supports([[maybe_unused]] std::string_view flag) {
#if defined(__aarch64__) && defined(__linux__)
  constexpr unsigned long sve = 1UL << 22U;
  return flag == "asimd" || (flag == "sve" && (::getauxval(AT_HWCAP) & sve) != 0);
#elif defined(__aarch64__)
  return flag == "asimd";
#else
  return false;
#endif
}

#endif

}  // namespace gpudibs::platform
