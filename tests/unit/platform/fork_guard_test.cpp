#include "platform/fork_guard.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <mutex>

#include "platform/capture.hpp"

namespace gpudibs::platform {
namespace {

TEST(ForkGuard, AChildNeverInheritsALockThatIsTakenUnderOne) {
  std::mutex mutex;
  std::atomic<bool> done = false;
  [[maybe_unused]] const std::future<void> locking = std::async(std::launch::async, [&] {
    while (!done) {
      const ForkGuard outer;
      const std::scoped_lock lock(mutex);
      const ForkGuard nested;
      std::this_thread::yield();
    }
  });
  const Options options;
  for (int round = 0; round < 30; ++round) {
    Deadline deadline(Seconds(60), options);
    EXPECT_EQ(capture_forked([&] { return mutex.try_lock() ? "free" : "locked"; }, deadline, "").text,
              "free");
  }
  done = true;
}

}  // namespace
}  // namespace gpudibs::platform
