#include "platform/demangle.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace gpudibs::platform {

std::string demangle(const std::string& symbol) {
  // Refuse a symbol with many back-references (S and T), since each can double the result's length.
  const auto references = std::ranges::count(symbol, 'S') + std::ranges::count(symbol, 'T');
  if (!symbol.starts_with("_Z") || references > 40) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return plain ? plain.get() : symbol;
}

}  // namespace gpudibs::platform
