#include "platform/contained.hpp"

#include <sys/resource.h>

#include <array>
#include <thread>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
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

/// Sends the number of strings, and then each of them.
void send_list(const File& channel, const std::vector<std::string>& list) {
  send(channel, std::to_string(list.size()));
  for (const std::string& item : list) send(channel, item);
}

/// Receives what `send_list` sent. Nothing if the channel was closed before the list's end.
std::optional<std::vector<std::string>> receive_list(const File& channel) {
  const auto size = text::to_integer<std::size_t>(receive(channel).value_or(""));
  std::vector<std::string> list;
  while (size && list.size() < *size) {
    std::optional<std::string> item = receive(channel);
    if (!item) break;
    list.push_back(std::move(*item));
  }
  return list.size() == size ? std::optional(list) : std::nullopt;
}

}  // namespace

void serve_as_warden() {
  const std::vector<File> files = inherited_files(1);
  const File& channel = files.front();
  enter_background("gpudibs-warden");
  adopt_orphans();
  const rlimit none{};
  ::setrlimit(RLIMIT_CORE, &none);
  say_ready(channel);

  const std::optional<std::string> folder = receive(channel);
  const std::optional<double> limit = text::to_number(receive(channel).value_or(""));
  const std::optional<std::vector<std::string>> settings = receive_list(channel);
  const std::optional<Command> command = receive_list(channel);
  if (!folder || !limit || !settings || !command) return;  // the caller has died
  Environment changes;
  for (std::string_view setting : *settings) {
    const std::string_view name = text::take_until(setting, '=');
    changes.emplace_back(name, setting);
  }

  Ending ending;
  try {
    if (const std::error_code error = change_directory(*folder)) throw std::system_error(error);
    ending = watch_program(*command, changes, Seconds(*limit), channel);
  } catch (const std::exception& error) {
    ending = {.status = 127, .output = error.what()};
  }
  for (const std::string& part :
       {ending.status ? std::to_string(*ending.status) : "", ending.report, ending.output})
    send(channel, part);
}

Contained::Contained(const Command& command, const Environment& changes, const std::string& folder,
                     Seconds limit)
    : warden_(start_own_helper("the process that watches it", {warden_operand}, serve_as_warden)) {
  send(warden_.channel, folder);
  send(warden_.channel, text::format("{}", limit.count()));
  send_list(warden_.channel,
            transformed(changes, [](const auto& one) { return one.first + '=' + one.second; }));
  send_list(warden_.channel, command);
}

Contained::~Contained() {
  // Closing is not enough, since a fork in another thread may have copied the file.
  send(warden_.channel, "stop");
  warden_.channel = File();
  warden_.process.wait();
}

Ending Contained::ending() const {
  const auto next = [&] { return receive(warden_.channel).value_or(""); };
  return {text::to_integer(next()), next(), next()};
}

}  // namespace gpudibs::platform
