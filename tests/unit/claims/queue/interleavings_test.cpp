#include "interleavings.hpp"

#include <gtest/gtest.h>

#include <ostream>

#include "machines.hpp"

namespace gpudibs::claims::model {
namespace {

/// Three requests of one user, and how many of them fit at once.
struct Contest {
  std::string name;
  Machine machine;
  std::array<Request, claimant_count> requests;
  Most fit;
  std::optional<int> max_gpus{};

  [[nodiscard]] Most most_granted(Protocol protocol) const {
    std::array<ClaimRequest, claimant_count> wanted;
    for (std::size_t who = 0; who < claimant_count; ++who)
      wanted.at(who) = {{Purpose::job, "alice"}, requests.at(who), {.user = "alice"}, {.for_claim = true}};
    for (ClaimRequest& one : wanted) one.max_gpus = max_gpus;
    return Explorer(machine, wanted, protocol).explore();
  }

  friend std::ostream& operator<<(std::ostream& out, const Contest& contest) { return out << contest.name; }
};

Machine two_slices_of_one_memory() {
  Machine machine = machine_using({0});
  for (const int number : {0, 1}) {
    Device slice = gpu(0);
    slice.uuid = "MIG-" + std::to_string(number);
    slice.slice = {number, 1, number};
    machine.devices.front().slices.push_back(slice);
  }
  return machine;
}

std::vector<Contest> contests() {
  const Request whole{.idle = true};
  const Request share{.mem = 30_GiB};
  const auto only = [](const char* entry, Request request) {
    request.only = {entry};
    return request;
  };
  return {
      {"OneGpu", machine_using({0}), {whole, whole, whole}, {1, 1}},
      {"TwoGpus", machine_using({0, 0}), {whole, whole, {.count = 2, .idle = true}}, {2, 1}},
      {"Shares", machine_using({0}), {share, share, {.per_gpu = 2}}, {2, 2}},
      {"Slices",
       two_slices_of_one_memory(),
       {only("MIG-0", share), only("MIG-0", share), only("MIG-1", share)},
       {2, 2}},
      {"Quota", machine_using({0, 0, 0}), {only("0", whole), only("1", whole), only("2", whole)}, {2, 1}, 2}};
}

class Interleavings : public testing::TestWithParam<Contest> {};

TEST_P(Interleavings, GrantAsMuchAsFitsAndNeverMore) {
  const Most most = GetParam().most_granted({});
  EXPECT_EQ(most.in_all, GetParam().fit.in_all);
  EXPECT_EQ(most.on_one_gpu, GetParam().fit.on_one_gpu);
}

TEST_P(Interleavings, GrantTooMuchWithoutTheSecondReading) {
  EXPECT_GT(GetParam().most_granted({.second_reading = false}).in_all, GetParam().fit.in_all);
}

INSTANTIATE_TEST_SUITE_P(, Interleavings, testing::ValuesIn(contests()), testing::PrintToStringParamName());

TEST(Deletion, GrantsAGpuTwiceWithoutWitnesses) {
  EXPECT_GT(contests().front().most_granted({.witnesses = false}).on_one_gpu, 1);
}

}  // namespace
}  // namespace gpudibs::claims::model
