#include "watch.hpp"

#include <algorithm>
#include <optional>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "platform/wait.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

/// The cap on the extra pause after a frame that was slow to produce. A frame also seems slow if the process
/// was suspended or a remote host did not answer, and that should not stall the display for long.
constexpr Seconds longest_rest{30};

/// Adds the terminal codes that draw a frame over the previous one. They clear only what is left of the old
/// frame, so nothing flickers.
std::string overdrawn(const std::string& frame) {
  const std::vector<std::string_view> all = text::split(frame, '\n');
  std::vector<std::string> lines(all.begin(), all.end());
  const std::size_t height = platform::terminal_height(Stream::out).value_or(lines.size());
  if (lines.size() > height) {
    lines.resize(height);
    lines.back() = text::format("\x1B[0m{} more lines; make the window taller", all.size() - height + 1);
  }
  // Clear to the end of each line, except a full one, where clearing would erase the last character.
  for (std::string& line : lines)
    line += text::width(text::plain_text(line)) < columns(Stream::out) ? "\x1B[K" : "";
  return "\x1B[H" + text::join(lines, "\n") + "\x1B[J";
}

}  // namespace

void watch(const Invocation& invocation, const std::function<std::string()>& frame) {
  const Seconds interval = invocation.parsed("interval", parse_duration).value_or(Seconds(1));
  if (interval.count() == 0) throw InputError("--interval must be above 0");
  const bool json = invocation.has("json");
  std::string shown = frame();
  std::optional<platform::FullScreen> screen;
  if (is_terminal(Stream::out) && !json) screen.emplace();
  Seconds rest = interval;
  while (true) {
    if (!shown.empty()) write(Stream::out, screen ? overdrawn(shown) : shown + (json ? "\n" : "\n\n"));
    platform::wait_for_any({}, platform::after(rest));
    const platform::Instant start = platform::SteadyClock::now();
    try {
      shown = frame();
    } catch (const DriverError& error) {
      shown = screen ? wrap(error.what(), 0, columns(Stream::out)) : "";
      if (!screen) say(error.what());
    }
    const Seconds took = platform::SteadyClock::now() - start;
    rest = std::max(interval, std::min(10 * took, longest_rest));
  }
}

}  // namespace gpudibs::cli
