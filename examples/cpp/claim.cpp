#include <gpudibs/gpudibs.hpp>
#include <iostream>

int main() try {
  using namespace gpudibs::literals;
  using namespace std::chrono_literals;

  const gpudibs::Claim claim = gpudibs::claim({.mem = 20_GiB}, 10min);
  std::cout << "cudaSetDevice(" << claim.ordinal() << ")\n";
  // The destructor releases it.
} catch (const gpudibs::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
