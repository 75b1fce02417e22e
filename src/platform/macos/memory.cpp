#include "platform/memory.hpp"

#include <mach/mach.h>
#include <unistd.h>

namespace gpudibs::platform {

SystemMemory system_memory() {
  const auto page = static_cast<Bytes>(::sysconf(_SC_PAGESIZE));
  SystemMemory memory{.total = static_cast<Bytes>(::sysconf(_SC_PHYS_PAGES)) * page};
  vm_statistics64_data_t pages{};
  mach_msg_type_number_t size = HOST_VM_INFO64_COUNT;
  const mach_port_t host = ::mach_host_self();
  if (::host_statistics64(host, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &size) ==
      KERN_SUCCESS)
    memory.available = (static_cast<Bytes>(pages.free_count) + pages.inactive_count) * page;
  ::mach_port_deallocate(mach_task_self(), host);
  return memory;
}

SystemMemory node_memory(unsigned /*node*/) {
  return {};
}

void release_freed_memory() {}

std::optional<std::uint64_t> out_of_memory_kills() {
  return std::nullopt;
}

}  // namespace gpudibs::platform
