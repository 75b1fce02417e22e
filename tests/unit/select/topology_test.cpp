#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <random>

#include "machines.hpp"

namespace gpudibs {
namespace {

using Scores = std::vector<std::vector<int>>;

/// Links GPUs at random, and gives each pair's score as the manual states it.
Scores link_at_random(Machine& machine, std::mt19937& random) {
  Scores scores(machine.devices.size(), std::vector<int>(machine.devices.size()));
  for (std::size_t a = 0; a < scores.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const int nvlinks = random() % 3 == 0 ? 1 + static_cast<int>(random() % 2) : 0;
      const int path = static_cast<int>(random() % 6);
      machine.devices[a].links.push_back({static_cast<int>(b), nvlinks, false, static_cast<PciePath>(path)});
      scores[a][b] = (100 * nvlinks) + 60 - (10 * path);
    }
  }
  return scores;
}

int score_of(const Scores& scores, unsigned set) {
  int sum = 0;
  for (unsigned a = 0; a < scores.size(); ++a) {
    for (unsigned b = 0; b < a; ++b) sum += ((set >> a) & (set >> b) & 1U) != 0 ? scores[a][b] : 0;
  }
  return sum;
}

Machine idle_gpus(int count) {
  Machine machine;
  for (int index = 0; index < count; ++index) machine.devices.push_back(gpu(index));
  return machine;
}

TEST(Topology, EqualsBruteForce) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  for (int round = 0; round < 1000; ++round) {
    const int size = 2 + (round % 7);
    Machine machine = idle_gpus(size);
    const Scores scores = link_at_random(machine, random);
    unsigned free = (1U << static_cast<unsigned>(size)) - 1;
    if (size > 2 && round % 2 == 0) {
      machine.devices[0] = gpu(0, 70_GiB);
      free &= ~1U;
    }
    const int count = 2 + static_cast<int>(random() % static_cast<unsigned>(std::popcount(free) - 1));
    const auto merit = [&](unsigned set) {
      return std::pair(score_of(scores, set), score_of(scores, free & ~set));
    };

    std::pair best(0, 0);
    for (unsigned set = free; set != 0; set = (set - 1) & free) {
      if (std::popcount(set) == count) best = std::max(best, merit(set));
    }
    unsigned chosen = 0;
    for (const int index : picked(select(machine, {.count = count, .mem = 20_GiB})))
      chosen |= 1U << static_cast<unsigned>(index);
    ASSERT_EQ(merit(chosen), best) << "round " << round;
  }
}

TEST(Topology, FindsAWholeIslandOfALargeMachine) {
  for (const int size : {16, 72}) {
    Machine machine = idle_gpus(size);
    const int islands = size / 8;
    for (Device& device : machine.devices) {
      for (int peer = device.index % islands; peer < size; peer += islands)
        device.links.push_back({.peer = peer, .nvlinks = 18});
    }
    const std::vector<int> chosen = picked(select(machine, {.count = 8, .exclude = {"0"}, .nvlink = true}));
    ASSERT_EQ(chosen.size(), 8U);
    for (const int index : chosen) EXPECT_EQ(index % islands, 1);
    EXPECT_FALSE(select(machine, {.count = 9, .nvlink = true}));
  }
}

}  // namespace
}  // namespace gpudibs
