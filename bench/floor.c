// The least that any picker must do: load NVML, and read each GPU's memory.

#include <dlfcn.h>
#include <nvml.h>
#include <stdio.h>

#define LOAD(library, name) dlsym(library, #name)

int main(void) {
  void* nvml = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
  if (nvml == NULL) return 1;
  // NOLINTBEGIN(readability-redundant-parentheses): they are __typeof__'s
  __typeof__(nvmlInit_v2)* init = LOAD(nvml, nvmlInit_v2);
  __typeof__(nvmlDeviceGetCount_v2)* get_count = LOAD(nvml, nvmlDeviceGetCount_v2);
  __typeof__(nvmlDeviceGetHandleByIndex_v2)* get_handle = LOAD(nvml, nvmlDeviceGetHandleByIndex_v2);
  __typeof__(nvmlDeviceGetMemoryInfo)* get_memory = LOAD(nvml, nvmlDeviceGetMemoryInfo);
  // NOLINTEND(readability-redundant-parentheses)

  unsigned count = 0;
  if (init() != NVML_SUCCESS || get_count(&count) != NVML_SUCCESS) return 1;
  unsigned best = 0;
  unsigned long long most_free = 0;
  for (unsigned index = 0; index < count; ++index) {
    nvmlDevice_t gpu = NULL;
    nvmlMemory_t memory;
    if (get_handle(index, &gpu) != NVML_SUCCESS || get_memory(gpu, &memory) != NVML_SUCCESS) return 1;
    if (memory.free <= most_free) continue;
    best = index;
    most_free = memory.free;
  }
  printf("%u\n", best);
  return 0;
}
