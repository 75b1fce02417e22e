#include "json/driver_reading.hpp"

#include <gtest/gtest.h>

namespace gpudibs {
namespace {

TEST(DriverReading, AnAnswerArrivesWhole) {
  const Device slice{.index = 1,
                     .slice = Slice{0, 3, 0},
                     .uuid = "MIG-1",
                     .memory = {.total = 10_GiB, .free = 0, .used = 10_GiB},
                     .processes = {{.pid = 7, .kind = ProcessKind::mixed, .memory = 1_GiB}}};
  const Device gpu{
      .index = 1,
      .uuid = "GPU-1",
      .name = "H100",
      .pci_bus_id = "00000000:02:00.0",
      .compute_capability = Capability{9, 0},
      .hardware = {.multiprocessors = 132, .clock = 1980, .memory_clock = 2619, .bus_width = 5120},
      .memory = {.total = 80_GiB, .reserved = 0, .unified = true, .cache = 1},
      .utilization = 0,
      .power = 70.125,
      .power_limit = 700,
      .temperature = -5,
      .compute_mode = ComputeMode::shared,
      .display = false,
      .mig = true,
      .problems = {"it is lost"},
      .slices = {slice},
      .links = {{.peer = 0, .nvlinks = 18, .nvswitch = true, .pcie = PciePath::board}},
      .warnings = {{"it is hot", "Cool it"}},
      .mps_server = true,
      .remedy = "Reset it"};
  const DriverAnswer sent{.driver = {"580.65.06", "13.0", "/lib/libnvidia-ml.so.1"},
                          .gpus = {Device{.accessible = false}, gpu},
                          .absent = "",
                          .links_timed_out = true,
                          .without_persistence = {0}};
  const DriverAnswer got = json::read_answer(json::write_answer(sent));
  EXPECT_EQ(got.gpus, sent.gpus);
  EXPECT_EQ(got.driver, sent.driver);
  EXPECT_EQ(got.absent, sent.absent);
  EXPECT_TRUE(got.links_timed_out);
  EXPECT_EQ(got.without_persistence, sent.without_persistence);
  EXPECT_FALSE(got.error);
}

}  // namespace
}  // namespace gpudibs
