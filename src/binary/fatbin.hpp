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
  int ptx_version = 0;  ///< for PTX: its ISA's version, as 87 for 8.7
  bool zstd = false;

  auto operator<=>(const Image&) const = default;
};

/// One fat binary: a source file's kernels, built for several targets. It runs if any of its images does.
struct Unit {
  std::vector<Image> images{};
  Placing placing = Placing::fatbin;
  bool empty = false;   ///< surely has no kernel, like the stub that nvcc links in
  int toolkit = 0;      ///< the major version of the CUDA toolkit that built it; 0 if unknown
  std::string doubt{};  ///< why we can't tell whether the unit is `empty`, such as a missing libzstd

  auto operator<=>(const Unit&) const = default;
};

/// Each distinct fat binary of a file, and how many times it occurs.
using Units = std::map<Unit, std::size_t>;

bool is_fatbin(const Reader& file);

/// Adds the fat binaries that stand back to back in `bytes`. Throws InputError if other data is there.
void read_units(Units& units, const Reader& bytes, Placing placing);

/// Searches `bytes` for fat binaries among other data, and adds them to `units`.
void search_units(Units& units, const Reader& bytes);

/// Describes a standalone cubin file as if it were a fat binary with one image.
Unit unit_of_cubin(const Elf& cubin);

}  // namespace gpudibs::binary
