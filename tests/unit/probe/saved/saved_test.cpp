#include <gmock/gmock.h>

#include "gpudibs/errors.hpp"
#include "gpudibs/probe.hpp"
#include "platform/file.hpp"

namespace gpudibs {
namespace {

/// What a file says of its GPUs' memory, or nothing if it is refused.
std::optional<std::vector<Memory>> memory_in(std::string_view content) {
  try {
    std::vector<Memory> memory;
    for (const Device& device : parse_machine(content).devices) memory.push_back(device.memory);
    return memory;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

TEST(Saved, ACutAnywhereIsRefusedOrLosesNoMemoryReading) {
  for (const char* name : {"two-gpus.xml", "two-gpus.txt", "snapshot-v1.json"}) {
    const std::string content = platform::read_file(std::string(TEST_DATA "/") + name).value_or("");
    const auto whole = memory_in(content);
    ASSERT_TRUE(whole) << name;
    for (std::size_t size = 0; size < content.size(); ++size) {
      const auto part = memory_in(content.substr(0, size));
      EXPECT_TRUE(!part || part == whole) << name << " cut at " << size;
    }
  }
}

}  // namespace
}  // namespace gpudibs
