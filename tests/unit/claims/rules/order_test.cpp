#include "claims/rules/order.hpp"

#include <gtest/gtest.h>

#include "claims/rules/keeping.hpp"

namespace gpudibs::claims {
namespace {

TEST(Order, EachHeadIsKeptTheLeastLoadedGpusThatAreLeft) {
  Record head{.count = 2};
  for (int index = 0; index < 8; ++index) head.gpus.push_back({std::to_string(index)});
  ClaimsByGpu by_gpu;
  const Records heads{head, head, head};
  const Records claims{{.gpus = {{"0"}, {"3"}}}};
  const Requester requester;
  keep_gpus_for(by_gpu, heads, {&claims, &heads, &requester, Seconds()});
  for (int index = 0; index < 8; ++index)
    EXPECT_EQ(by_gpu[std::to_string(index)].kept_for.has_value(), index != 0 && index != 3) << index;
}

TEST(Order, YouthIsAnHourThenHalfTheWaitAndAfterADayGrowsHalfAsFast) {
  using std::chrono::hours;
  for (const auto& [waited, youth] : {std::pair(0, 1), {2, 1}, {10, 5}, {24, 12}, {48, 18}})
    EXPECT_EQ(youth_for({}, hours(waited)), hours(youth));
}

TEST(Order, QueuesTakeTurns) {
  const auto ticket = [](const char* id, const char* user) { return Record{.id = id, .user = user}; };
  const Records claims{{.gpus = {{"0"}}, .user = "alice"}};
  std::string order;
  const std::map<std::string, Records> queues{{"1", {ticket("a", "alice"), ticket("b", "alice")}},
                                              {"2", {ticket("x", "bob")}}};
  for (const Record& waiter : interleave(queues, claims, Seconds())) order += waiter.id;
  EXPECT_EQ(order, "xab");
}

}  // namespace
}  // namespace gpudibs::claims
