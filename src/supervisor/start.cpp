#include "supervisor/start.hpp"

#include "json/stored.hpp"
#include "platform/channel.hpp"
#include "platform/own_program.hpp"
#include "supervisor/job_environment.hpp"

namespace gpudibs::supervisor {
namespace {

using platform::Child;
using platform::File;
using platform::Files;

constexpr Seconds start_timeout{30};

Error cannot_start(const std::string& why) {
  return Error("can't start the process that keeps the claim: " + why, "Check `ulimit -u` and `ulimit -n`");
}

bool says_ready(const File& channel) {
  const Options no_callbacks;
  for (platform::Deadline deadline(start_timeout, no_callbacks); !deadline.passed();) {
    if (!platform::wait_for_any({&channel}, deadline.next_check()).empty())
      return platform::receive(channel) == ready_word;
  }
  return false;
}

}  // namespace

Started start(Main main, const Order& order, const Files& files, const platform::Command& wrapper) {
  const std::vector<std::string> arguments{protocol, std::to_string(files.size() + 1)};
  std::optional<Started> started;
  std::string failure = "it did not answer";
  // A failed attempt can be followed by another: a child that never says `ready` has not touched `files`.
  const auto attempt = [&](const auto& spawn) {
    try {
      auto [channel, far_end] = platform::make_channel();
      Files all = files;
      all.insert(all.begin(), &far_end);
      Child process = spawn(all);
      far_end = File();
      if (says_ready(channel)) {
        started = Started{process, std::move(channel)};
      } else {
        process.kill();
        process.wait();
      }
    } catch (const std::system_error& error) {
      failure = error.code().message();
    }
  };
  if (const std::optional<std::string> program = platform::find_gpudibs_program()) {
    platform::Command command = wrapper;
    command.insert(command.end(), {*program, "supervise", arguments[0], arguments[1]});
    attempt([&](const Files& all) { return platform::start_helper(command, all); });
  }
  if (!started && wrapper.empty())
    attempt([&](const Files& all) { return platform::fork_helper([&] { main(arguments); }, all); });
  if (!started) throw cannot_start(failure);
  // A failure is ignored here: if the supervisor has died, its exit status will show that.
  platform::send(started->channel, json::to_line(order));
  return std::move(*started);
}

void start_detached(Main main, const Order& order, const Files& files, const platform::Command& wrapper) {
  Started started = start(main, order, files, wrapper);
  started.process.wait();  // the child exits once it has forked the detached supervisor
  if (started.process.status() != 0) throw cannot_start("it could not fork");
  platform::receive(started.channel);
}

void hand_over(Main main, claims::RecordFile& claim, std::optional<int> pid, const Options& options,
               const std::string& dir) {
  const File output = claim.record().kind == ClaimKind::job ? File::standard_error() : File();
  Files files = claim.files();
  if (output) files.insert(files.begin(), &output);
  start_detached(main,
                 {.options = options_for_child(options),
                  .claim = claim.describe(),
                  .pid = pid,
                  .has_output = static_cast<bool>(output),
                  .dir = dir},
                 files);
  claim.set_owned(false);
}

Options options_for_child(const Options& options) {
  return {.from = source_for_child(options), .python_path = options.python_path, .python = options.python};
}

}  // namespace gpudibs::supervisor
