#include "platform/contained.hpp"

#include <sys/resource.h>

#include <array>
#include <thread>

#include "base/strings.hpp"
#include "platform/channel.hpp"
#include "platform/path.hpp"
#include "platform/posix/spawn.hpp"
#include "platform/process.hpp"

namespace gpudibs::platform {
namespace {

constexpr int report_descriptor = 3;

/// A pipe, and the last `limit` bytes that have come through it.
struct Tail {
  std::size_t limit;
  Pipe pipe = make_pipe();
  std::string text{};

  /// Reads what is ready, without waiting. Returns false if there was nothing.
  bool read_some() {
    if (wait_for_any({&pipe.read}, SteadyClock::now()).empty()) return false;
    std::array<char, 16384> buffer;
    const std::size_t count = pipe.read.read(buffer).count;
    if (count == 0) pipe.read = File();
    text.append(buffer.data(), count);
    if (text.size() > limit) text.erase(0, text.size() - limit);
    return count > 0;
  }
};

/// Kills this process's children, and then the orphans that it inherits from them, until none is left. It
/// gives up on a process that can't die, as when it is stuck in a driver.
void kill_descendants() {
  for (const Instant end = after(Seconds(5)); has_children() && SteadyClock::now() < end;) {
    for (const int pid : all_pids()) {
      if (process_info(pid).value_or(ProcessInfo()).parent != own_pid()) continue;
      Child child(pid);
      child.kill();
      child.status();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// Runs the program until it ends, its time runs out, or there is a word or a hang-up on `channel`.
Ending watch_program(const Command& command, const Environment& changes, Seconds limit, const File& channel) {
  const File stop = watch_signals({terminate_signal});
  Tail report{4_MiB};
  Tail output{4_KiB};
  SpawnActions actions;
  actions.redirect_streams(&output.pipe.write);
  actions.pass(report.pipe.write, report_descriptor);
  actions.start_afresh();
  Child child = actions.spawn(command, changes);
  const File exit = watch_process(child.pid());
  const auto run_until = [&](Instant end) {
    while (!child.status() && SteadyClock::now() < end &&
           wait_for_any({&channel, &stop}, SteadyClock::now()).empty()) {
      wait_for_any({&channel, &stop, &exit, &report.pipe.read, &output.pipe.read}, after(Seconds(0.05)));
      report.read_some();
      output.read_some();
    }
    return child.status();
  };
  const std::optional<int> status = run_until(after(limit));
  if (!status) {
    send_signal(child.pid(), Signal{SIGABRT});
    run_until(after(Seconds(1)));
  }
  child.kill_group();
  kill_descendants();
  for (Tail* tail : {&report, &output}) {
    for (int reads = 0; reads < 64 && tail->read_some();) ++reads;
  }
  return {status, std::move(report.text), std::move(output.text)};
}

void run_warden(const Command& command, const Environment& changes, const std::string& folder,
                Seconds limit) {
  const std::vector<File> files = inherited_files(1);
  enter_background("gpudibs-warden");
  adopt_orphans();
  const rlimit none{};
  ::setrlimit(RLIMIT_CORE, &none);
  Ending ending;
  try {
    if (const std::error_code error = change_directory(folder)) throw std::system_error(error);
    ending = watch_program(command, changes, limit, files.front());
  } catch (const std::exception& error) {
    ending = {.status = 127, .output = error.what()};
  }
  for (const std::string& part :
       {ending.status ? std::to_string(*ending.status) : "", ending.report, ending.output})
    send(files.front(), part);
}

}  // namespace

Contained::Contained(const Command& command, const Environment& changes, const std::string& folder,
                     Seconds limit) {
  auto [ours, theirs] = make_channel();
  warden_ = fork_helper([&] { run_warden(command, changes, folder, limit); }, {&theirs});
  channel_ = std::move(ours);
}

Contained::~Contained() {
  if (!warden_) return;
  send(channel_, "stop");  // closing is not enough, since a fork in another thread may have copied the file
  channel_ = File();
  warden_->wait();
}

Ending Contained::ending() const {
  const auto next = [&] { return receive(channel_).value_or(""); };
  return {text::to_integer(next()), next(), next()};
}

}  // namespace gpudibs::platform
