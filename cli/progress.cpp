#include "progress.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {

void ProgressLine::show(double fraction, const std::string& words) {
  if (!is_terminal(Stream::err)) return;
  constexpr std::size_t taken = 20 + 7;
  const std::size_t room = std::max(columns(Stream::err), taken + 1) - taken;
  write(Stream::err, text::format("\r{} {:3.0f}% {}\x1B[K", bar(fraction, 20, Style::green, Stream::err),
                                  fraction * 100, text::shorten(words, room)));
  shown_ = true;
}

void ProgressLine::wipe() noexcept {
  if (std::exchange(shown_, false)) static_cast<void>(platform::write_stream(Stream::err, "\r\x1B[K"));
}

Options ProgressLine::attached_to(Options options) {
  options.on_progress = [this](double fraction, const std::string& file) { show(fraction, file); };
  options.on_wait = [this, tell = options.on_wait](const std::string& awaited) {
    if (tell && !shown_) tell(awaited);  // the bar already says what is awaited
  };
  return options;
}

}  // namespace gpudibs::cli
