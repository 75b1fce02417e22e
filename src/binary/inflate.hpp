#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "binary/reader.hpp"

// Decompression by the system's zlib, zstd and lz4, which are loaded on first use.
namespace gpudibs::binary {

/// A Source that inflates `deflated` to `size` bytes on demand. It checks `crc` on first reaching the end,
/// and calls `tick` with the number of bytes inflated so far.
Source inflated(Reader deflated, Offset size, std::uint32_t crc, std::function<void(Offset)> tick);

enum class Compression : std::uint8_t { none, lz4, zstd };

/// Unpacks a small block to `size` bytes. Empty if the block is corrupt. Throws platform::MissingLibrary.
std::string decompress(std::string_view packed, Compression compression, std::size_t size);

enum class Stream : std::uint8_t { zlib, zstd };

/// Unpacks the first `size` bytes of a stream. Throws InputError, or platform::MissingLibrary.
std::string decompress_start(const Reader& packed, Stream kind, std::size_t size);

}  // namespace gpudibs::binary
