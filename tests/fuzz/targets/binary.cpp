// ELF, static archives, zips, fat binaries and feature records. Each has its own seeds.

#include "binary/inspect.hpp"
#include "target.hpp"

void gpudibs::fuzz(std::string_view input) {
  binary::Source source(input);
  const auto binaries = binary::inspect_file(binary::Reader(source), "file", {.markers = {"cudnn", "GOMP_"}},
                                             [](double /*share*/) {});
  if (binaries) binary::merged_record(*binaries);
}
