#include <algorithm>
#include <array>
#include <set>

#include "base/strings.hpp"
#include "probe/probe.hpp"
#include "target.hpp"

namespace gpudibs {
namespace {

Machine mixed_machine(const char* driver) {
  Machine machine{.origin = Origin::saved, .driver = {.version = driver}};
  machine.devices = {{.index = 0, .uuid = "GPU-aa11"},
                     {.index = 1, .uuid = "GPU-aa22"},
                     {.index = 2, .uuid = "GPU-bb33"},
                     {.index = 3, .problems = {"lost"}},
                     {.index = 4, .uuid = "GPU-0123", .vendor = Vendor::amd},
                     {.index = 5, .uuid = "GPU-01ff", .vendor = Vendor::amd}};
  machine.devices[1].mig = true;
  machine.devices[1].slices = {{.slice = Slice{0, 1, 0}, .uuid = "MIG-11"},
                               {.slice = Slice{1, 5, 0}, .uuid = "MIG-22"}};
  return machine;
}

void require_distinct_ordinals(const Machine& machine) {
  std::set<std::pair<Vendor, int>> seen;
  for (const Device& gpu : machine.devices) {
    if (const auto ordinal = gpu.visibility.ordinal)
      require(gpu.visibility.visible && seen.emplace(gpu.vendor, *ordinal).second);
  }
}

}  // namespace

/// A line for each variable.
void fuzz(std::string_view input) {
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"}) {
    if (input.empty()) {
      ::unsetenv(name);
    } else {
      // Not setenv, which keeps every value for ever.
      static std::array<std::string, 256> settings;
      std::string& setting = settings.at(static_cast<unsigned char>(*name));
      ::unsetenv(name);
      setting = std::string(name) + '=' + std::string(text::take_until(input, '\n'));
      ::putenv(setting.data());
    }
  }
  for (const char* driver : {"535.54.03", "580.65.06"}) {
    ProbeResult probed{mixed_machine(driver)};
    const Options options;
    platform::Deadline deadline(Seconds(30), options);
    apply_masks(probed, {.ordinals = true}, deadline);
    require_distinct_ordinals(probed.machine);
  }
}

}  // namespace gpudibs
