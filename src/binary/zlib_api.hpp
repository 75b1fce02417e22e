#pragma once

#include <array>

// Our own declarations of the part of zlib that we use. abi_test.cpp checks them against zlib.h.
namespace gpudibs::zlib {

struct State {
  const char* input;
  unsigned input_left;
  unsigned long input_total;
  char* output;
  unsigned output_left;
  std::array<unsigned long, 9> private_to_zlib;
};

inline constexpr int ok = 0;
inline constexpr int stream_end = 1;
inline constexpr int raw_deflate = -15;

using Init = int(State*, int window_bits, const char* version, int state_size);
using Inflate = int(State*, int flush);
using Copy = int(State* to, State* from);
using End = int(State*);
using Crc = unsigned long(unsigned long crc, const char* bytes, unsigned count);

}  // namespace gpudibs::zlib
