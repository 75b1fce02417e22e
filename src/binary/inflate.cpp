#include "binary/inflate.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

#include "binary/zlib_api.hpp"
#include "gpudibs/units.hpp"
#include "platform/library.hpp"
#include "platform/per_process.hpp"

namespace gpudibs::binary {
namespace {

using platform::KnownLibrary;
using platform::required_function;

struct Zlib {
  zlib::Init* init = required_function<zlib::Init>(KnownLibrary::zlib, "inflateInit2_");
  zlib::Inflate* inflate = required_function<zlib::Inflate>(KnownLibrary::zlib, "inflate");
  zlib::Copy* copy = required_function<zlib::Copy>(KnownLibrary::zlib, "inflateCopy");
  zlib::End* end = required_function<zlib::End>(KnownLibrary::zlib, "inflateEnd");
  zlib::Crc* crc = required_function<zlib::Crc>(KnownLibrary::zlib, "crc32");
};

/// A position in a deflated stream. It can't be moved, since zlib keeps the address of `state`.
struct Cursor {
  explicit Cursor(const Zlib& library, Cursor* from = nullptr) : zlib(library) {
    const int status = from != nullptr ? zlib.copy(&state, &from->state)
                                       : zlib.init(&state, zlib::raw_deflate, "1", sizeof state);
    if (status != zlib::ok) throw std::bad_alloc();
    if (from != nullptr) std::tie(consumed, position) = std::tie(from->consumed, from->position);
  }
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { zlib.end(&state); }

  const Zlib& zlib;
  zlib::State state{};
  Offset consumed = 0;
  Offset position = 0;
};

/// Reads a deflated stream at any offset. To go back, it resumes from one of up to 256 saved positions.
class Inflater {
 public:
  Inflater(Reader deflated, Offset size, std::uint32_t crc, std::function<void(Offset)> tick)
      : deflated_(deflated),
        size_(size),
        spacing_(std::max(1_MiB, size / 256)),
        expected_crc_(crc),
        tick_(std::move(tick)) {}

  void read(Offset offset, char* into, std::size_t count) {
    const auto beyond =
        std::ranges::upper_bound(saved_, offset, {}, [](const auto& one) { return one->position; });
    Cursor* nearest = beyond == saved_.begin() ? nullptr : (beyond - 1)->get();
    if (offset < cursor_->position || (nearest != nullptr && nearest->position > cursor_->position))
      cursor_ = std::make_unique<Cursor>(zlib_, nearest);
    std::string skipped(std::min<Offset>(offset - cursor_->position, 64_KiB), '\0');
    while (cursor_->position < offset)
      advance(skipped.data(), std::min<Offset>(skipped.size(), offset - cursor_->position));
    advance(into, count);
  }

 private:
  void advance(char* into, std::size_t count) {
    zlib::State& state = cursor_->state;
    state.output = into;
    state.output_left = static_cast<unsigned>(count);
    while (state.output_left > 0) {
      const std::string_view input = deflated_.read_up_to(cursor_->consumed, 1);
      state.input = input.data();
      state.input_left = static_cast<unsigned>(input.size());
      const int status = zlib_.inflate(&state, 0);
      cursor_->consumed += input.size() - state.input_left;
      if (status != zlib::ok && (status != zlib::stream_end || state.output_left > 0))
        throw damaged("it does not inflate");
    }
    cursor_->position += count;
    note_progress({into, count});
  }

  void note_progress(std::string_view latest) {
    if (cursor_->position > frontier_) {
      latest.remove_prefix(latest.size() - (cursor_->position - frontier_));
      crc_ = zlib_.crc(crc_, latest.data(), static_cast<unsigned>(latest.size()));
      frontier_ = cursor_->position;
      if (frontier_ == size_ && crc_ != expected_crc_) throw damaged("its checksum is wrong");
      if (frontier_ >= (saved_.empty() ? 0 : saved_.back()->position) + spacing_)
        saved_.push_back(std::make_unique<Cursor>(zlib_, cursor_.get()));
    }
    tick_(frontier_);
  }

  const Zlib& zlib_ = platform::per_process<Zlib>();
  Reader deflated_;
  Offset size_;
  Offset spacing_;
  unsigned long expected_crc_;
  std::function<void(Offset)> tick_;
  std::unique_ptr<Cursor> cursor_ = std::make_unique<Cursor>(zlib_);
  std::vector<std::unique_ptr<Cursor>> saved_;
  Offset frontier_ = 0;
  unsigned long crc_ = 0;
};

}  // namespace

Source inflated(Reader deflated, Offset size, std::uint32_t crc, std::function<void(Offset)> tick) {
  return {size, [inflater = std::make_shared<Inflater>(deflated, size, crc, std::move(tick))](
                    Offset offset, char* into, std::size_t count) { inflater->read(offset, into, count); }};
}

std::string decompress(std::string_view packed, Compression compression, std::size_t size) {
  if (compression == Compression::none) return std::string(packed);
  std::string plain(size, '\0');
  if (compression == Compression::zstd) {
    using Zstd = std::size_t(void* into, std::size_t room, const void* from, std::size_t count);
    auto* zstd = required_function<Zstd>(KnownLibrary::zstd, "ZSTD_decompress");
    return zstd(plain.data(), size, packed.data(), packed.size()) == size ? plain : "";
  }
  using Lz4 = int(const char* from, char* into, int count, int room);
  auto* lz4 = required_function<Lz4>(KnownLibrary::lz4, "LZ4_decompress_safe");
  const int room = static_cast<int>(size);
  return lz4(packed.data(), plain.data(), static_cast<int>(packed.size()), room) == room ? plain : "";
}

std::string decompress_start(const Reader& packed, Stream kind, std::size_t size) {
  std::string plain(size, '\0');
  if (kind == Stream::zlib) {
    constexpr Offset header_size = 2;
    constexpr Offset never_ending = std::numeric_limits<Offset>::max();  // so that no checksum is compared
    Inflater(packed.part(header_size, packed.size() - header_size, "a compressed block"), never_ending, 0,
             [](Offset) {})
        .read(0, plain.data(), size);
    return plain;
  }
  struct Buffer {
    const char* data;
    std::size_t size, position;
  };
  auto* step =
      required_function<std::size_t(void*, Buffer*, Buffer*)>(KnownLibrary::zstd, "ZSTD_decompressStream");
  auto* destroy = required_function<std::size_t(void*)>(KnownLibrary::zstd, "ZSTD_freeDStream");
  const std::unique_ptr<void, decltype(destroy)> stream(
      required_function<void*()>(KnownLibrary::zstd, "ZSTD_createDStream")(), destroy);
  if (!stream) throw std::bad_alloc();
  Buffer output{plain.data(), size, 0};
  for (Offset consumed = 0; output.position < size;) {
    const std::string_view window = packed.read_up_to(consumed, 1);
    Buffer input{window.data(), window.size(), 0};
    const std::size_t before = output.position;
    step(stream.get(), &output, &input);
    if (input.position == 0 && output.position == before) throw damaged("it does not decompress");
    consumed += input.position;
  }
  return plain;
}

}  // namespace gpudibs::binary
