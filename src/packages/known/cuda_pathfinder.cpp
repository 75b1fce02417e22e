// cuda-pathfinder opens NVIDIA's libraries for other packages. It looks in their wheels and in CUDA_HOME, and
// takes any major version.

#include "base/format.hpp"
#include "cuda/libraries.hpp"
#include "packages/known/known.hpp"
#include "platform/environment.hpp"

namespace gpudibs::packages {

bool preloads_wheels(const Package& package) {
  return known_package(package.module).preloads_wheels || find_pin(package.distributions, "cuda-pathfinder");
}

std::vector<std::string> substitutes_for(const std::string& soname, const Package& package) {
  if (!find_pin(package.distributions, "cuda-pathfinder")) return {};
  const std::string home =
      platform::get_nonempty_env("CUDA_PATH").value_or(platform::get_env("CUDA_HOME").value_or(""));
  std::vector<std::string> names;
  for (const int major : {13, 12}) {
    const std::string name = soname_in(major, soname).value_or(soname);
    names.insert(names.end(), {name, text::format("{}/lib64/{}", home, name)});
  }
  return names;
}

}  // namespace gpudibs::packages
