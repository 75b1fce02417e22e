#include "platform/watchdog.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <memory>

namespace gpudibs::platform {
namespace {

TEST(Watchdog, ASlowCallbackDoesNotHoldTheWorkerUp) {
  std::promise<void> in_callback;
  std::promise<void> published;
  bool first_tick = true;
  const Options options{.on_tick = [&] {
    if (!std::exchange(first_tick, false)) return;
    in_callback.set_value();
    EXPECT_EQ(published.get_future().wait_for(Seconds(30)), std::future_status::ready);
  }};
  Deadline deadline(Seconds(60), options);
  run_watched({.run = [&](std::size_t /*step*/) -> Publish {
                 in_callback.get_future().wait();
                 return [&] { published.set_value(); };
               },
               .count = [] { return 1U; },
               .allowance = [](std::size_t /*step*/) { return Seconds(60); },
               .describe = [](std::size_t /*step*/) { return "a callback"; },
               .abandoned = [](std::size_t /*step*/) { ADD_FAILURE() << "it was abandoned"; }},
              deadline);
}

TEST(Watchdog, AStuckStepIsTriedAgainOnlyOnceItHasReturned) {
  std::promise<void> release;
  const auto tries = std::make_shared<std::atomic<int>>();
  bool answered = false;
  const Steps steps{
      .run = [&, tries, released = release.get_future().share()](std::size_t /*step*/) -> Publish {
        ++*tries;
        released.wait();
        return [&] { answered = true; };
      },
      .count = [] { return 1U; },
      .allowance = [](std::size_t /*step*/) { return Seconds(0.05); },
      .describe = [](std::size_t /*step*/) { return "a release"; }};
  const Options options;
  Deadline deadline(Seconds(60), options);
  while (*tries == 0) run_watched(steps, deadline);
  run_watched(steps, deadline);
  EXPECT_EQ(*tries, 1);
  EXPECT_FALSE(answered);

  release.set_value();
  while (!answered && !deadline.passed()) run_watched(steps, deadline);
  EXPECT_TRUE(answered);
}

}  // namespace
}  // namespace gpudibs::platform
