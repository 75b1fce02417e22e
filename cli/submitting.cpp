#include "submitting.hpp"

#include "platform/process.hpp"
#include "platform/signals.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {

Submission submission_of(const Invocation& invocation) {
  return {.after = invocation.values("after"),
          .after_any = invocation.values("after-any"),
          .retries = invocation.parsed("retries", parse_whole_number).value_or(0),
          .on_warning = [](const std::string& warning) { warn({warning}); },
          .freeze = invocation.has("freeze"),
          .notify = invocation.value("notify").value_or("")};
}

void queue_whole(const Invocation& invocation, const std::function<void(const Options&)>& queue) {
  // The handler resets itself after one signal, so sending the signal again kills us, as the shell expects.
  const auto end_if_told = [] {
    if (const int signal = platform::caught_stop_signal())
      platform::send_signal(platform::own_pid(), platform::Signal{signal});
  };
  Options options = invocation.options();
  options.on_tick = end_if_told;
  platform::catch_stop_signals();
  queue(options);
  end_if_told();
}

}  // namespace gpudibs::cli
