#include "supervisor/start.hpp"

#include "json/stored.hpp"
#include "platform/channel.hpp"
#include "supervisor/job_environment.hpp"

namespace gpudibs::supervisor {

using platform::File;
using platform::Files;

platform::Helper start(Main main, const Order& order, const Files& files, const platform::Command& wrapper) {
  const std::vector<std::string> arguments{protocol, std::to_string(files.size() + 1)};
  platform::Helper started = platform::start_own_helper(
      "the process that keeps the claim", arguments, [&] { main(arguments); }, files, wrapper);
  // A failure is ignored here: if the supervisor has died, its exit status will show that.
  platform::send(started.channel, json::to_line(order));
  return started;
}

void start_detached(Main main, const Order& order, const Files& files, const platform::Command& wrapper) {
  platform::Helper started = start(main, order, files, wrapper);
  started.process.wait();  // the child exits once it has forked the detached supervisor
  if (started.process.status() != 0)
    throw Error("the process that keeps the claim could not fork", "Check `ulimit -u`");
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
