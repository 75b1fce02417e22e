#include <gpudibs/gpudibs.hpp>
#include <iostream>

int main() try {
  using namespace gpudibs::literals;

  const gpudibs::Decision decision = gpudibs::pick({.count = 2, .mem = 20_GiB});
  std::cout << gpudibs::explain(decision) << '\n';

  std::cout << "auto_cuda: " << gpudibs::auto_cuda().devices.front() << '\n';
  return decision ? 0 : 1;
} catch (const gpudibs::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
