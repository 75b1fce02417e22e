// The device policy, memory pressure and features.

#include <gpudibs/build_features.hpp>
#include <gpudibs/gpudibs.hpp>
#include <iostream>

GPUDIBS_EMBED_FEATURES(GPUDIBS_FEATURE(GREETING, 1));

int main() try {
  gpudibs::set_device_policy({.gpu = true, .idx = 1});
  std::cout << gpudibs::resolve_device().devices.front() << '\n';
  {
    const gpudibs::ScopedDevicePolicy on_cpu({.gpu = false});
    std::cout << gpudibs::resolve_device().devices.front() << '\n';
  }

  const gpudibs::MemoryPressureSnapshot snapshot = gpudibs::memory_pressure(0);
  std::cout << to_string(snapshot) << (snapshot.is_below_free_ratio(0.2) ? " low" : "") << '\n';

  std::cout << "CUDA is usable: " << is_enabled(gpudibs::feature_list(), "CUDA") << '\n';
  std::cout << "built with GREETING: " << gpudibs::built_with("GREETING") << '\n';
} catch (const gpudibs::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
