#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "packages/known/known.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {
namespace {

/// bitsandbytes has a library for each CUDA release. It loads the one for the release in BNB_CUDA_VERSION, or
/// else for the release that torch was built with.
std::optional<std::string> library_of_bitsandbytes(const PythonEnvironment& environment,
                                                   const Package& package) {
  const std::string start = environment.folder_of(package.module).value_or("") + "/libbitsandbytes_cuda";
  if (const std::optional<std::string> forced = platform::get_nonempty_env("BNB_CUDA_VERSION"))
    return start + *forced + ".so";
  const std::vector<int> cuda = version_numbers(find_host(environment).value_or(Host()).cuda);
  if (cuda.size() < 2) return std::nullopt;

  const auto variant = [&](int minor) { return text::format("{}{}{}.so", start, cuda[0], minor); };
  // If it has no library for torch's CUDA release, newer bitsandbytes falls back on the nearest lower minor
  // version of CUDA, and then on the nearest higher.
  if (text::contains(environment.read(package.module, "cextension.py"), "_find_cuda_libs")) {
    for (int step = 0; step < 10; ++step) {
      std::string path = variant(step <= cuda[1] ? cuda[1] - step : step);
      if (platform::exists(path)) return path;
    }
  }
  return variant(cuda[1]);
}

}  // namespace

const KnownPackage known_bitsandbytes{.module = "bitsandbytes",
                                      .cpu_library = "libbitsandbytes_cpu.so",
                                      .choice_variable = "BNB_CUDA_VERSION",
                                      .chosen_library = library_of_bitsandbytes};

}  // namespace gpudibs::packages
