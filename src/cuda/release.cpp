#include "cuda/release.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "cuda/architecture.hpp"
#include "model/machine.hpp"

namespace gpudibs {
namespace {

using DriverNumber = std::array<int, 3>;

struct Release {
  int number;
  DriverNumber first_driver;
};

// Each CUDA release with the first driver that fully supports it, from NVIDIA's release notes.
constexpr auto releases = std::to_array<Release>({
    {102, {440, 33}},     {110, {450, 51, 5}}, {111, {455, 23}},    {112, {460, 27, 3}}, {113, {465, 19, 1}},
    {114, {470, 42, 1}},  {115, {495, 29, 5}}, {116, {510, 39, 1}}, {117, {515, 43, 4}}, {118, {520, 61, 5}},
    {120, {525, 60, 13}}, {121, {530, 30, 2}}, {122, {535, 54, 3}}, {123, {545, 23, 6}}, {124, {550, 54, 14}},
    {125, {555, 42, 2}},  {126, {560, 28, 3}}, {127, {565}},        {128, {570, 26}},    {129, {575, 51, 3}},
    {130, {580, 65, 6}},  {131, {590, 44, 1}}, {132, {595, 45, 4}}, {133, {610}},        {134, {615}},
});

std::optional<int> release_by_version(std::string_view version) {
  std::vector<int> given = version_numbers(version);
  given.resize(3, 9999);
  const DriverNumber number{given[0], given[1], given[2]};
  if (number[0] > releases.back().first_driver[0]) return std::nullopt;
  const auto* const beyond = std::ranges::upper_bound(releases, number, {}, &Release::first_driver);
  return beyond == releases.begin() ? 101 : (beyond - 1)->number;
}

std::optional<Capability> capability_by_name(std::string_view name) {
  constexpr auto models = std::to_array<std::pair<int, std::string_view>>({
      {37, "K80"},
      {52, "M40 M60"},
      {60, "P100"},
      {61, "P4 P40 1050 1060 1070 1080"},
      {70, "V100 V100S"},
      {75, "T4 1650 1660 2060 2070 2080"},
      {80, "A100 A800 A30"},
      {86, "A2 A10 A10G A16 A40 A2000 A4000 A4500 A5000 A6000 3050 3060 3070 3080 3090"},
      {87, "Orin"},
      {89, "Ada L4 L20 L40 L40S 4050 4060 4070 4080 4090"},
      {90, "H100 H200 H800 H20 GH200"},
      {100, "B200 GB200"},
      {103, "B300 GB300"},
      {110, "Thor"},
      {120, "Blackwell 5050 5060 5070 5080 5090"},
      {121, "GB10"},
  });
  const std::vector<std::string_view> words = text::words(name, " -");
  for (const auto& [number, known] : models) {
    if (std::ranges::find_first_of(words, text::words(known)) != words.end()) return capability_of(number);
  }
  return std::nullopt;
}

}  // namespace

std::optional<int> cuda_release_of(const Driver& driver) {
  // The CUDA version that the driver reports comes first, since it counts a forward-compatibility package.
  const std::vector<int> reported = version_numbers(driver.cuda.value_or(""));
  if (reported.size() >= 2 && reported[0] >= 2 && reported[0] < 100 && reported[1] < 10)
    return (reported[0] * 10) + reported[1];
  return release_by_version(driver.version.value_or(""));
}

std::optional<std::string> unmet_need(std::optional<int> driver_release, std::optional<int> toolkit_major) {
  if (!driver_release || !toolkit_major || *driver_release / 10 >= *toolkit_major) return std::nullopt;
  return describe_release(*toolkit_major * 10);
}

int release_of_ptx(int ptx_version) {
  // Each release raises the ISA version by 0.1, except 12.6, which kept that of 12.5.
  return ptx_version + (ptx_version >= 86 && ptx_version < 90 ? 41 : 40);
}

std::string describe_release(int release) {
  const auto* const found = std::ranges::find(releases, release, &Release::number);
  return text::format(
      "CUDA {}.{}{}", release / 10, release % 10,
      found == releases.end() ? "" : text::format(" (driver {} or later)", found->first_driver[0]));
}

std::optional<Capability> capability_of(const Device& device) {
  if (device.vendor != Vendor::nvidia) return std::nullopt;
  return device.compute_capability ? device.compute_capability : capability_by_name(device.name.value_or(""));
}

std::vector<Capability> visible_capabilities(const Machine& machine) {
  std::vector<Capability> capabilities;
  for (const Device* gpu : visible_candidates(machine)) {
    if (const std::optional<Capability> capability = capability_of(*gpu)) capabilities.push_back(*capability);
  }
  return capabilities;
}

Capability oldest_gpu_for(int cuda_major) {
  if (cuda_major >= 13) return {7, 5};
  return cuda_major == 12 ? Capability{5, 0} : Capability{3, 5};
}

}  // namespace gpudibs
