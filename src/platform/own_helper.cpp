#include "platform/own_helper.hpp"

#include "base/format.hpp"
#include "gpudibs/errors.hpp"
#include "platform/channel.hpp"
#include "platform/deadline.hpp"
#include "platform/own_program.hpp"
#include "platform/wait.hpp"

namespace gpudibs::platform {
namespace {

constexpr const char* ready_word = "ready";
constexpr Seconds start_timeout{30};

bool await_ready(const File& channel) {
  const Options no_callbacks;
  for (Deadline deadline(start_timeout, no_callbacks); !deadline.passed();) {
    if (!wait_for_any({&channel}, deadline.next_check()).empty()) return receive(channel) == ready_word;
  }
  return false;
}

}  // namespace

Helper start_own_helper(const std::string& name, const std::vector<std::string>& operands,
                        const std::function<void()>& main, const Files& files, const Command& wrapper) {
  std::optional<Helper> helper;
  std::string failure = "it did not answer";
  const auto attempt = [&](const auto& spawn) {
    try {
      auto [channel, far_end] = make_channel();
      Files all = files;
      all.insert(all.begin(), &far_end);
      Child process = spawn(all);
      far_end = File();
      if (await_ready(channel)) {
        helper = Helper{process, std::move(channel)};
      } else {
        process.kill();
        process.wait();
      }
    } catch (const std::system_error& error) {
      failure = error.code().message();
    }
  };
  if (const std::optional<std::string> program = find_gpudibs_program()) {
    Command command = wrapper;
    command.insert(command.end(), {*program, "supervise"});
    command.insert(command.end(), operands.begin(), operands.end());
    attempt([&](const Files& all) { return start_helper(command, all); });
  }
  if (!helper && wrapper.empty()) attempt([&](const Files& all) { return fork_helper(main, all); });
  if (!helper)
    throw Error(text::format("can't start {}: {}", name, failure), "Check `ulimit -u` and `ulimit -n`");
  return std::move(*helper);
}

void say_ready(const File& channel) {
  send(channel, ready_word);
}

}  // namespace gpudibs::platform
