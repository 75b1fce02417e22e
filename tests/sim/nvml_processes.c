// The simulated NVML: the lists of processes, in each of their layouts.

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "nvml_sim.h"

static bool runs_on(const Record* process, const Record* device) {
  if (!is_kind(process, "process") || strcmp(text_of(process, "on"), text_of(device, "uuid")) != 0)
    return false;
#ifndef _WIN32
  if (text_of(process, "alive") != NULL)
    return kill((pid_t)number_of(process, "pid", 0), 0) == 0 || errno == EPERM;
#endif
  return true;
}

unsigned long long allocated_on(const Scenario* now, const Record* device) {
  unsigned long long sum = 0;
  for (const Record* record = now->gpus[now->gpu_count - 1] + 1; record->kind != NULL; ++record) {
    if (runs_on(record, device) && text_of(record, "alive") != NULL)
      sum += (unsigned long long)number_of(record, "memory", 0);
  }
  return sum;
}

static const char* list_of(const Record* process) {
  if (text_of(process, "graphics") != NULL) return "graphics";
  return text_of(process, "mps") != NULL ? "mps" : "compute";
}

static nvmlReturn_t list(const Scenario* now, const Record* device, const char* wanted, size_t size,
                         unsigned* count, void* buffer) {
  const unsigned room = *count;
  *count = 0;
  for (const Record* record = now->gpus[now->gpu_count - 1] + 1; record->kind != NULL; ++record) {
    if (!runs_on(record, device) || strcmp(list_of(record), wanted) != 0 ||
        text_of(record, "unlisted") != NULL)
      continue;
    if (++*count > room) continue;
    const nvmlProcessInfo_v1_t head = {(unsigned)number_of(record, "listed_pid", number_of(record, "pid", 0)),
                                       (unsigned long long)number_of(record, "memory", -1)};
    char* entry = (char*)buffer + ((*count - 1) * size);
    memset(entry, 0xFF, size);
    memcpy(entry, &head, sizeof head);
  }
  return *count > room ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}

#define NVML_PROCESSES(name, type, wanted, size)                               \
  NVML(name, nvmlDevice_t handle, unsigned* count, __typeof__(type)* buffer) { \
    ENTER_DEVICE();                                                            \
    return list(now, device, wanted, size, count, buffer);                     \
  }

#define SIZE_V3 (size_t)number_of(now->driver, "process_size", sizeof *buffer)

NVML_PROCESSES(nvmlDeviceGetComputeRunningProcesses, nvmlProcessInfo_v1_t, "compute", sizeof *buffer)
NVML_PROCESSES(nvmlDeviceGetComputeRunningProcesses_v2, nvmlProcessInfo_v2_t, "compute", sizeof *buffer)
NVML_PROCESSES(nvmlDeviceGetComputeRunningProcesses_v3, nvmlProcessInfo_t, "compute", SIZE_V3)
NVML_PROCESSES(nvmlDeviceGetGraphicsRunningProcesses, nvmlProcessInfo_v1_t, "graphics", sizeof *buffer)
NVML_PROCESSES(nvmlDeviceGetGraphicsRunningProcesses_v2, nvmlProcessInfo_v2_t, "graphics", sizeof *buffer)
NVML_PROCESSES(nvmlDeviceGetGraphicsRunningProcesses_v3, nvmlProcessInfo_t, "graphics", SIZE_V3)
NVML_PROCESSES(nvmlDeviceGetMPSComputeRunningProcesses_v2, nvmlProcessInfo_v2_t, "mps", sizeof *buffer)
NVML_PROCESSES(nvmlDeviceGetMPSComputeRunningProcesses_v3, nvmlProcessInfo_t, "mps", SIZE_V3)

// Callers only look for these two, to tell an early R535 driver.
NVML(nvmlDeviceGetConfComputeMemSizeInfo, nvmlDevice_t handle, nvmlConfComputeMemSizeInfo_t* info) {
  (void)info;
  ENTER_DEVICE();
  return NVML_ERROR_NOT_SUPPORTED;
}

NVML(nvmlDeviceGetRunningProcessDetailList, nvmlDevice_t handle, nvmlProcessDetailList_t* details) {
  (void)details;
  ENTER_DEVICE();
  return NVML_ERROR_NOT_SUPPORTED;
}
