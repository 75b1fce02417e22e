#include "platform/watchdog.hpp"
#include "platform/child.hpp"
#include "platform/fork_guard.hpp"
#include "platform/process.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <memory>
#include <thread>

namespace gpudibs::platform {
namespace {

TEST(Watchdog, ASlowCallbackDoesNotHoldTheWorkerUp) {
  std::promise<void> in_callback;
  std::promise<void> second_started;
  bool first_tick = true;
  const Options options{.on_tick = [&] {
    if (!std::exchange(first_tick, false)) return;
    in_callback.set_value();
    EXPECT_EQ(second_started.get_future().wait_for(Seconds(30)), std::future_status::ready);
  }};
  bool answered = false;
  const auto run = [&]() -> Publish {
    in_callback.get_future().wait();
    return [] {};
  };
  const auto run_next = [&]() -> Publish {
    second_started.set_value();
    return [&] { answered = true; };
  };
  run_watched({{"a callback", run}, {"the next", run_next}}, Deadline(Seconds(60), options));
  EXPECT_TRUE(answered);
}

TEST(Watchdog, ASlowTaskIsOvertakenAndStillWaitedFor) {
  std::promise<void> overtaken;
  std::vector<int> answers;
  const auto slow = [&]() -> Publish {
    overtaken.get_future().wait();
    return [&] { answers.push_back(0); };
  };
  const auto quick = [&]() -> Publish {
    overtaken.set_value();
    return [&] { answers.push_back(1); };
  };
  const Options options;
  run_watched({{"the slow one", slow}, {"the quick one", quick}}, Deadline(Seconds(60), options));
  EXPECT_EQ(answers.size(), 2U);
}

TEST(Watchdog, AStuckTaskIsTriedAgainOnlyOnceItHasReturned) {
  std::promise<void> release;
  const auto tries = std::make_shared<std::atomic<int>>();
  bool answered = false;
  const Task task{"a release", [&, tries, released = release.get_future().share()]() -> Publish {
                    ++*tries;
                    released.wait();
                    return [&] { answered = true; };
                  }};
  const Options options;
  const auto run = [&] { run_watched({task}, Deadline(Seconds(0.05), options)); };
  while (*tries == 0) run();
  run();
  EXPECT_EQ(*tries, 1);
  EXPECT_FALSE(answered);

  release.set_value();
  for (Deadline limit(Seconds(60), options); !answered && !limit.passed();) run();
  EXPECT_TRUE(answered);
}

/// Forks on another thread, and gives that thread time to begin waiting for the guards.
std::jthread fork_meanwhile() {
  std::jthread forking([] {
    std::optional<Child> child = fork_process();
    if (!child) exit_at_once(0);
    child->wait();
  });
  std::this_thread::sleep_for(Seconds(0.1));
  return forking;
}

TEST(Watchdog, WaitingForAForkIsNotCountedAgainstATask) {
  std::promise<void> guarded;
  const std::jthread guarding([&] {
    const ForkGuard guard;
    guarded.set_value();
    std::this_thread::sleep_for(Seconds(1));
  });
  guarded.get_future().wait();
  const std::jthread forking = fork_meanwhile();
  const Options options;
  EXPECT_EQ(call_watched("a sound GPU", {Seconds(0.4), options}, [] { return 7; }), 7);
}

TEST(Watchdog, AForkThatWaitsForAHungTaskHoldsUpNoOther) {
  std::promise<void> mended;
  const auto started = std::make_shared<std::promise<void>>();
  const auto hang = [started, end = mended.get_future().share()]() -> Publish {
    started->set_value();
    end.wait();
    return [] {};
  };
  const std::jthread forking([begun = started->get_future()] {
    begun.wait();
    fork_meanwhile();
  });
  bool answered = false;
  const auto answer = [&]() -> Publish { return [&] { answered = true; }; };
  const Options options;
  run_watched({{"a hung GPU", hang}, {"the next GPU", answer}}, {Seconds(1), options});
  mended.set_value();
  EXPECT_TRUE(answered);
}

}  // namespace
}  // namespace gpudibs::platform
