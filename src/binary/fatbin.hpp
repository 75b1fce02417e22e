#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "binary/elf.hpp"
#include "gpudibs/check.hpp"

// CUDA's fat binaries. NVIDIA does not document the layout; docs/formats.md has what we rely on.
namespace gpudibs::binary {

struct Image {
  ImageKind kind = ImageKind::cubin;
  Architecture architecture{};
  int ptx_version = 0;  ///< 87 for ISA 8.7
  bool zstd = false;

  auto operator<=>(const Image&) const = default;
};

/// One translation unit: the same kernels, built for each of several targets. It runs if any image does.
struct Unit {
  std::vector<Image> images{};
  Placing placing = Placing::fatbin;
  bool empty = false;   ///< it has no kernel, like the stub that linking through nvcc adds
  int toolkit = 0;      ///< the major version that built it; 0 if unknown
  std::string doubt{};  ///< why we can't tell whether the unit is `empty`, such as a missing libzstd

  auto operator<=>(const Unit&) const = default;
};

/// How many there are of each.
using Units = std::map<Unit, std::size_t>;

bool is_fatbin(const Reader& file);

/// Adds the units that stand back to back in `bytes`. Throws InputError for anything else.
void read_units(Units& units, const Reader& bytes, Placing placing);

/// Adds those that can be found among other data.
void search_units(Units& units, const Reader& bytes);

/// A bare cubin file.
Unit unit_of_cubin(const Elf& cubin);

}  // namespace gpudibs::binary
