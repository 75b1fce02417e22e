#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "platform/file.hpp"

namespace gpudibs::binary {

using Offset = std::uint64_t;

/// Random access, through a small buffer, to the bytes of a file or of a deflated member of a zip.
class Source {
 public:
  /// Copies `count` bytes from `offset` to `into`, or throws InputError.
  using Fill = std::function<void(Offset offset, char* into, std::size_t count)>;

  Source(Offset size, Fill fill) : size_(size), fill_(std::move(fill)) {}

  /// A source over bytes in memory, which must outlive it.
  explicit Source(std::string_view bytes);

  [[nodiscard]] Offset size() const { return size_; }

  /// At least `least` bytes from `offset`, valid until the next call. The caller checks that they exist.
  std::string_view window(Offset offset, std::size_t least);

 private:
  Offset size_;
  Fill fill_;
  Offset start_ = 0;
  std::string window_;
};

/// A bounded view of a Source. A read outside the bounds throws an InputError that says what was being read.
class Reader {
 public:
  explicit Reader(Source& source) : source_(&source), size_(source.size()) {}

  [[nodiscard]] Offset size() const { return size_; }
  [[nodiscard]] bool holds(Offset offset, Offset count) const {
    return offset <= size_ && count <= size_ - offset;
  }
  [[nodiscard]] Reader part(Offset offset, Offset count, std::string_view what) const;

  /// Exactly `count` bytes, valid until the next read from the same Source. `what` names them in an error.
  [[nodiscard]] std::string_view bytes(Offset offset, Offset count, std::string_view what) const;

  /// The buffered bytes from `offset` on: at least `least` of them, unless the range ends sooner.
  [[nodiscard]] std::string_view read_up_to(Offset offset, std::size_t least) const;

  /// The offset of the first `magic` at or after `from`. It reads forward only.
  [[nodiscard]] std::optional<Offset> find(std::string_view magic, Offset from) const;

  [[nodiscard]] bool starts_with(std::string_view magic) const {
    return read_up_to(0, magic.size()).starts_with(magic);
  }

 private:
  Source* source_;
  Offset start_ = 0;
  Offset size_;
};

/// The little-endian unsigned integer of `width` bytes at `offset`.
inline std::uint64_t field(std::string_view bytes, std::size_t offset, std::size_t width) {
  std::uint64_t value = 0;
  for (std::size_t i = width; i-- > 0;)
    value = (value << 8U) | static_cast<unsigned char>(bytes.at(offset + i));
  return value;
}

/// A Source over `size` bytes of an open file, which must outlive it. `on_read` gets the size of each read.
Source file_source(const platform::File& file, Offset size, std::function<void(std::size_t)> on_read = {});

InputError damaged(std::string_view how);

}  // namespace gpudibs::binary
