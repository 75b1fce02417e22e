#include "watch.hpp"

#include <thread>

#include "base/strings.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

/// From the top left, clearing what is left of each line and of the screen: unlike a full clear, no flicker.
std::string overdrawn(const std::string& frame) {
  std::string screen = "\x1B[H";
  for (const std::string_view line : text::split(frame, '\n')) screen += "\x1B[K" + std::string(line) + '\n';
  return screen + "\x1B[J";
}

}  // namespace

void watch(const Invocation& invocation, const std::function<std::string()>& frame) {
  const Seconds interval = invocation.parsed("interval", parse_duration).value_or(Seconds(1));
  if (interval.count() == 0) throw InputError("--interval must be above 0");
  const bool json = invocation.has("json");
  const bool in_place = is_terminal(Stream::out) && !json;
  for (bool first = true;; first = false) {
    try {
      const std::string shown = frame();
      write(Stream::out, in_place ? overdrawn(shown) : shown + (json ? "\n" : "\n\n"));
    } catch (const DriverError& error) {
      if (first) throw;
      if (in_place) write(Stream::out, overdrawn(""));
      say(error.what());
    }
    std::this_thread::sleep_for(interval);
  }
}

}  // namespace gpudibs::cli
