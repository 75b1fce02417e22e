#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "binary/reader.hpp"

// Decompression, by libraries of the system that are loaded on first use.
namespace gpudibs::binary {

/// A deflated stream of `size` bytes as a Source. It checks `crc` when it first reaches the end, and calls
/// `tick` with how far it has come.
Source inflated(Reader deflated, Offset size, std::uint32_t crc, std::function<void(Offset)> tick);

enum class Compression : std::uint8_t { none, lz4, zstd };

/// Unpacks a small block to `size` bytes. Empty if the block is corrupt. Throws platform::MissingLibrary.
std::string decompress(std::string_view packed, Compression compression, std::size_t size);

}  // namespace gpudibs::binary
