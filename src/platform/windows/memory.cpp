#include "platform/memory.hpp"

#include "platform/windows/native.hpp"

namespace gpudibs::platform {

SystemMemory system_memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  if (::GlobalMemoryStatusEx(&status) == 0) return {};
  return {.total = status.ullTotalPhys, .available = status.ullAvailPhys};
}

SystemMemory node_memory(unsigned /*node*/) {
  return {};
}

}  // namespace gpudibs::platform
