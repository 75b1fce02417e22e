#include <gmock/gmock.h>

#include "gpudibs/json.hpp"
#include "json/read_snapshot.hpp"
#include "json/writer.hpp"

namespace gpudibs {
namespace {

Status status_with_every_field() {
  const Time noon(std::chrono::seconds(1'800'000'000));
  const Device gpu{
      .index = 0,
      .uuid = "GPU-1",
      .name = "NVIDIA H100",
      .pci_bus_id = "00000000:1B:00.0",
      .compute_capability = Capability{9, 0},
      .hardware = {132, 1980, 2619, 5120, "gfx942", true},
      .memory = {.total = 80_GiB, .free = 70_GiB, .used = 9_GiB, .reserved = 1_GiB, .cache = 2_GiB},
      .utilization = 12.5,
      .power = 70,
      .power_limit = 700,
      .temperature = 30,
      .compute_mode = ComputeMode::exclusive,
      .display = true,
      .problems = {"it is lost"},
      .processes = {{42, ProcessKind::mixed, 9_GiB, "python", "ada", "python train.py", noon, "abc"}},
      .links = {{1, 18, true, PciePath::numa_node, 15, 50'000}},
      .warnings = {{"it is hot", "Cool it"}},
      .mps_server = true,
      .reserved = "repairs",
      .remedy = "Reset it"};
  const HeldGpu held{0, Slice{2}, "GPU-1", 20_GiB, std::vector<int>{}, 1_GiB};
  const Owner owner{"ada", "python train.py", 42, "baseline"};
  return {.machine = {.driver = {"580.65.06", "13.0"}, .devices = {gpu, {.index = 1}}},
          .claims = {{"abc", ClaimKind::hold, owner, {held}, "def", noon, noon, 2, true, noon}},
          .queue = {{owner, 2, "2 GPUs", noon, true, {held}, "it is first"}},
          .time = noon,
          .host = "lab"};
}

std::string snapshot_of(const std::string& devices) {
  return R"({"format": "gpudibs-snapshot", "version": 1, "devices": )" + devices + "}";
}

TEST(SnapshotJson, AStatusIsReadBackWhole) {
  const Status written = status_with_every_field();
  const auto [machine, warnings, saved, saved_at] = json::read_snapshot(to_json(written));
  EXPECT_EQ(machine.devices.at(0), written.machine.devices.at(0));
  const Status read{.machine = machine,
                    .claims = saved.claims,
                    .queue = saved.queue,
                    .time = saved_at.value_or(Time()),
                    .host = saved.host};
  for (const char* key : {"driver", "claims", "queue", "time", "host"})
    EXPECT_EQ(Json::parse(to_json(read))[key], Json::parse(to_json(written))[key]) << key;
}

TEST(SnapshotJson, ASnapshotNamesNobody) {
  const std::string snapshot = to_json(status_with_every_field().machine);
  EXPECT_THAT(snapshot, testing::HasSubstr(R"("pid": 42)"));
  for (const char* name : {"ada", "python", "repairs", "host"})
    EXPECT_THAT(snapshot, testing::Not(testing::HasSubstr(name)));
}

TEST(SnapshotJson, TheWritersMaskIsNotRead) {
  const ProbeResult read =
      json::read_snapshot(snapshot_of(R"([{"visible": false, "ordinal": 5, "slice": 1}])"));
  EXPECT_EQ(read.machine.devices.at(0).visibility, Visibility{});
  EXPECT_FALSE(read.machine.devices.at(0).slice);
  EXPECT_FALSE(read.saved_at);
}

TEST(SnapshotJson, AWrongValueIsNamedByItsPath) {
  const auto refusal = [](const std::string& devices, const char* words) {
    EXPECT_THAT([&] { json::read_snapshot(snapshot_of(devices)); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(words)));
  };
  refusal(R"([{}, {"memory": {"free": -1}}])", "devices[1].memory.free must be a whole number of bytes");
  refusal(R"([{"links": [{}]}])", "devices[0].links[0].peer must be a whole number from 0, not missing");
  refusal(R"([{"vendor": "acme"}])", "devices[0].vendor: 'acme' is not a vendor");
  refusal("null", "devices must be a list");
}

TEST(SnapshotJson, AProblemOfAnyTypeStillKeepsTheGpuOutOfUse) {
  const ProbeResult read = json::read_snapshot(snapshot_of(R"([{"problems": [null, 79, {}]}])"));
  EXPECT_EQ(read.machine.devices.at(0).problems.size(), 3U);
}

}  // namespace
}  // namespace gpudibs
