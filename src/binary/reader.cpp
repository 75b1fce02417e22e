#include "binary/reader.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "gpudibs/units.hpp"

namespace gpudibs::binary {
namespace {

constexpr std::size_t window_size = 16_KiB;
constexpr Offset largest_table = 32_MiB;

}  // namespace

Source::Source(std::string_view bytes)
    : Source(bytes.size(),
             [bytes](Offset offset, char* into, std::size_t count) { bytes.copy(into, count, offset); }) {}

std::string_view Source::window(Offset offset, std::size_t least) {
  const bool starts_inside = offset >= start_ && offset - start_ <= window_.size();
  if (!starts_inside || offset - start_ + least > window_.size()) {
    // Reuse the bytes already buffered: asking for them again would make a compressed source seek backwards.
    std::string next = std::move(window_);
    window_.clear();
    next.erase(0, starts_inside ? offset - start_ : next.size());
    const std::size_t kept = next.size();
    next.resize(std::min<Offset>(std::max(least, window_size), size_ - offset));
    fill_(offset + kept, next.data() + kept, next.size() - kept);
    start_ = offset;
    window_ = std::move(next);
  }
  return std::string_view(window_).substr(offset - start_);
}

Reader Reader::part(Offset offset, Offset count, std::string_view what) const {
  if (!holds(offset, count))
    throw InputError(text::format("it is cut off or corrupt: {} reaches past the end", what));
  Reader inner = *this;
  inner.start_ += offset;
  inner.size_ = count;
  return inner;
}

std::string_view Reader::bytes(Offset offset, Offset count, std::string_view what) const {
  const Reader inner = part(offset, count, what);
  if (count > largest_table)
    throw InputError(text::format("{} is larger than {}, the limit", what, format_size(largest_table)));
  return inner.read_up_to(0, count);
}

std::string_view Reader::read_up_to(Offset offset, std::size_t least) const {
  if (offset >= size_) return {};
  return source_->window(start_ + offset, std::min<Offset>(least, size_ - offset)).substr(0, size_ - offset);
}

std::optional<Offset> Reader::find(std::string_view magic, Offset from) const {
  while (holds(from, magic.size())) {
    const std::string_view window = read_up_to(from, magic.size());
    if (const std::size_t hit = text::find(window, magic); hit != std::string_view::npos) return from + hit;
    from += window.size() - magic.size() + 1;
  }
  return std::nullopt;
}

Source file_source(const platform::File& file, Offset size, std::function<void(std::size_t)> on_read) {
  if (!file) throw InputError("can't read it: " + file.error().message());
  return {size, [&file, on_read = std::move(on_read)](Offset offset, char* into, std::size_t wanted) {
            const auto [count, error] = file.read_at(offset, {into, wanted});
            if (error) throw InputError("can't read it: " + error.message());
            if (count < wanted) throw InputError("it shrank while it was read");
            if (on_read) on_read(count);
          }};
}

InputError damaged(std::string_view how) {
  return InputError{text::format("it is corrupt: {}", how)};
}

}  // namespace gpudibs::binary
