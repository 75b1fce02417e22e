#include "platform/capture.hpp"

#include <array>
#include <thread>

#include "base/unicode.hpp"
#include "platform/posix/spawn.hpp"
#include "platform/wait.hpp"

namespace gpudibs::platform {
namespace {

constexpr std::size_t output_limit = 64_MiB;

/// On destruction, kills the child if it still runs, and reaps it if it dies within 50 ms.
class KillOnExit {
 public:
  explicit KillOnExit(Child& child) : child_(child) {}
  KillOnExit(const KillOnExit&) = delete;
  KillOnExit& operator=(const KillOnExit&) = delete;
  ~KillOnExit() {
    if (child_.status()) return;
    child_.kill();
    for (int tries = 0; tries < 50 && !child_.status(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

 private:
  Child& child_;
};

Output collect(Child child, Pipe pipe, Deadline& deadline, const std::string& awaited) {
  const KillOnExit guard(child);
  pipe.write = File();
  const auto readable = [&](Instant until) { return !wait_for_any({&pipe.read}, until).empty(); };
  Output output;
  std::array<char, 16384> buffer;
  while (!deadline.passed() && output.text.size() <= output_limit) {
    if (readable(pipe.read ? deadline.next_check() : after(Seconds(0.001)))) {
      const std::size_t count = pipe.read.read(buffer).count;
      output.text.append(buffer.data(), count);
      if (count > 0) continue;
      pipe.read = File();
    }
    // A grandchild may hold the pipe open, so stop once the child has exited and the pipe is drained.
    if (child.status() && !readable(SteadyClock::now())) {
      output.status = child.status();
      break;
    }
    deadline.tick(awaited);
  }
  return output;
}

Output not_started(const std::string& what, const std::system_error& error) {
  return {"can't " + what + ": " + error.code().message(), 127};
}

}  // namespace

Output capture(const Command& command, Deadline& deadline, const std::string& awaited) {
  Pipe pipe = make_pipe();
  SpawnActions actions;
  actions.redirect_streams(&pipe.write);
  std::optional<Child> child;
  try {
    child = actions.spawn(command);
  } catch (const std::system_error& error) {
    return not_started("run " + text::quote(command.front()), error);
  }
  return collect(*child, std::move(pipe), deadline, awaited);
}

Output capture_forked(const std::function<std::string()>& body, Deadline& deadline,
                      const std::string& awaited) {
  const auto answer = [&] {
    const std::vector<File> files = inherited_files(1);
    try {
      files.front().try_write(body());
    } catch (const std::exception& error) {
      files.front().try_write(error.what());
      throw;
    }
  };
  Pipe pipe = make_pipe();
  std::optional<Child> child;
  try {
    child = fork_helper(answer, {&pipe.write});
  } catch (const std::system_error& error) {
    return not_started("fork", error);
  }
  return collect(*child, std::move(pipe), deadline, awaited);
}

}  // namespace gpudibs::platform
