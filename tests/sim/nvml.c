// The simulated NVML: the driver, and each device's identity and readings.

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nvml_sim.h"

static nvmlReturn_t copy_text(const Record* record, const char* key, char* buffer, unsigned size) {
  const char* text = text_of(record, key);
  if (text == NULL) return NVML_ERROR_NOT_SUPPORTED;
  return (unsigned)snprintf(buffer, size, "%s", text) < size ? NVML_SUCCESS : NVML_ERROR_INSUFFICIENT_SIZE;
}

atomic_int open_sessions;

/// What it costs to start NVML when it is not open.
static void start(const Scenario* now) {
  const char* starts = text_of(now->driver, "starts");
  FILE* file = starts == NULL ? NULL : fopen(starts, "a");
  if (file != NULL && (fprintf(file, "%d\n", (int)getpid()) < 0 || fclose(file) != 0)) abort();
  const long long delay = number_of(now->driver, "start_delay", 0);
  if (delay > 0) usleep((useconds_t)delay);
}

NVML(nvmlInit_v2, void) {
  const Scenario* now = scenario();
  if (open_sessions == 0) {
    start(now);
    if (text_of(now->driver, "leaks") != NULL && open("/dev/zero", O_RDONLY) < 0) return NVML_ERROR_UNKNOWN;
  }
  const int failure = enter(now, NULL, SIMULATED_NAME);
  if (failure != 0) return (nvmlReturn_t)failure;
  ++open_sessions;
  return NVML_SUCCESS;
}

NVML(nvmlInitWithFlags, unsigned flags) {
  (void)flags;
  return simulated_nvmlInit_v2();
}

NVML(nvmlShutdown, void) {
  ENTER(NULL);
  --open_sessions;
  return NVML_SUCCESS;
}

NVML(nvmlSystemGetDriverVersion, char* buffer, unsigned size) {
  ENTER(NULL);
  return copy_text(now->driver, "version", buffer, size);
}

NVML(nvmlSystemGetCudaDriverVersion, int* version) {
  ENTER(NULL);
  *version = (int)number_of(now->driver, "cuda", 0);
  return NVML_SUCCESS;
}

NVML(nvmlDeviceGetCount_v2, unsigned* count) {
  ENTER(NULL);
  *count = now->gpu_count;
  return NVML_SUCCESS;
}

NVML(nvmlDeviceGetHandleByIndex_v2, unsigned index, nvmlDevice_t* found) {
  nvmlDevice_t handle = handle_of(index, 0);
  ENTER_DEVICE();
  *found = handle;
  return NVML_SUCCESS;
}

NVML(nvmlDeviceGetHandleByUUID, const char* uuid, nvmlDevice_t* found) {
  ENTER(NULL);
  for (unsigned index = 0; index < now->gpu_count; ++index) {
    *found = handle_of(index, 0);
    if (strcmp(text_of(now->gpus[index], "uuid"), uuid) == 0) return NVML_SUCCESS;
  }
  return NVML_ERROR_NOT_FOUND;
}

NVML(nvmlDeviceGetIndex, nvmlDevice_t handle, unsigned* index) {
  ENTER_DEVICE();
  *index = index_of(handle);
  return NVML_SUCCESS;
}

NVML(nvmlDeviceGetUUID, nvmlDevice_t handle, char* buffer, unsigned size) {
  ENTER_DEVICE();
  return copy_text(device, "uuid", buffer, size);
}

NVML(nvmlDeviceGetName, nvmlDevice_t handle, char* buffer, unsigned size) {
  ENTER_DEVICE();
  return copy_text(device, "name", buffer, size);
}

NVML(nvmlDeviceGetPciInfo_v3, nvmlDevice_t handle, nvmlPciInfo_t* pci) {
  ENTER_DEVICE();
  describe_bus(index_of(handle), pci);
  return NVML_SUCCESS;
}

NVML(nvmlDeviceGetCudaComputeCapability, nvmlDevice_t handle, int* major, int* minor) {
  ENTER_DEVICE();
  *major = (int)number_of(device, "major", 0);
  *minor = (int)number_of(device, "minor", 0);
  return *major == 0 ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}

static nvmlReturn_t read_memory(const Scenario* now, const Record* device, nvmlMemory_v2_t* memory) {
  if (text_of(device, "total") == NULL) return NVML_ERROR_NOT_SUPPORTED;
  memory->total = (unsigned long long)number_of(device, "total", 0);
  memory->reserved = (unsigned long long)number_of(device, "reserved", 0);
  memory->used = (unsigned long long)number_of(device, "used", 0) + allocated_on(now, device);
  // A negative figure wraps around, as it has in layers that share a GPU between containers.
  const unsigned long long usable = memory->total - memory->reserved;
  if ((long long)memory->used > (long long)usable) memory->used = usable;
  memory->free = usable - memory->used;
  return NVML_SUCCESS;
}

NVML(nvmlDeviceGetMemoryInfo_v2, nvmlDevice_t handle, nvmlMemory_v2_t* memory) {
  ENTER_DEVICE();
  if (memory->version != nvmlMemory_v2) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  return read_memory(now, device, memory);
}

NVML(nvmlDeviceGetMemoryInfo, nvmlDevice_t handle, nvmlMemory_t* memory) {
  ENTER_DEVICE();
  nvmlMemory_v2_t parts = {0};
  const nvmlReturn_t status = read_memory(now, device, &parts);
  *memory = (nvmlMemory_t){.total = parts.total, .free = parts.free, .used = parts.used + parts.reserved};
  return status;
}

NVML(nvmlDeviceGetUtilizationRates, nvmlDevice_t handle, nvmlUtilization_t* rates) {
  ENTER_DEVICE();
  *rates = (nvmlUtilization_t){.gpu = (unsigned)number_of(device, "utilization", 0)};
  return text_of(device, "utilization") == NULL ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}

NVML(nvmlDeviceGetTemperature, nvmlDevice_t handle, nvmlTemperatureSensors_t sensor, unsigned* celsius) {
  ENTER_DEVICE();
  if (sensor != NVML_TEMPERATURE_GPU || text_of(device, "temperature") == NULL)
    return NVML_ERROR_NOT_SUPPORTED;
  *celsius = (unsigned)number_of(device, "temperature", 0);
  return NVML_SUCCESS;
}

NVML(nvmlDeviceGetTemperatureV, nvmlDevice_t handle, nvmlTemperature_t* reading) {
  ENTER_DEVICE();
  if (reading->version != nvmlTemperature_v1) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  reading->temperature = (int)number_of(device, "temperature", 0);
  return text_of(device, "temperature") == NULL ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}

NVML(nvmlDeviceGetMaxClockInfo, nvmlDevice_t handle, nvmlClockType_t type, unsigned* megahertz) {
  ENTER_DEVICE();
  *megahertz = (unsigned)number_of(device, type == NVML_CLOCK_MEM ? "memory_clock" : "clock", 0);
  return *megahertz == 0 ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}

NVML_NUMBER(nvmlDeviceGetPowerUsage, unsigned, "power")
NVML_NUMBER(nvmlDeviceGetEnforcedPowerLimit, unsigned, "power_limit")
NVML_NUMBER(nvmlDeviceGetComputeMode, nvmlComputeMode_t, "mode")
NVML_NUMBER(nvmlDeviceGetDisplayActive, nvmlEnableState_t, "display")
NVML_NUMBER(nvmlDeviceGetGpuInstanceId, unsigned, "gi")
NVML_NUMBER(nvmlDeviceGetComputeInstanceId, unsigned, "ci")
NVML_NUMBER(nvmlDeviceGetMaxMigDeviceCount, unsigned, "mig_slots")
NVML_NUMBER(nvmlDeviceGetNumaNodeId, unsigned, "memory_node")
NVML_NUMBER(nvmlDeviceGetNumGpuCores, unsigned, "cores")
NVML_NUMBER(nvmlDeviceGetMemoryBusWidth, unsigned, "bus_width")

NVML(nvmlDeviceGetPersistenceMode, nvmlDevice_t handle, nvmlEnableState_t* mode) {
  ENTER_DEVICE();
  *mode = (nvmlEnableState_t)number_of(device, "persistence", NVML_FEATURE_ENABLED);
  return NVML_SUCCESS;
}

NVML(nvmlDeviceGetMigMode, nvmlDevice_t handle, unsigned* current, unsigned* pending) {
  ENTER_DEVICE();
  *current = *pending =
      number_of(device, "mig_slots", 0) > 0 ? NVML_DEVICE_MIG_ENABLE : NVML_DEVICE_MIG_DISABLE;
  return NVML_SUCCESS;
}

NVML(nvmlDeviceGetMigDeviceHandleByIndex, nvmlDevice_t handle, unsigned slot, nvmlDevice_t* found) {
  ENTER_DEVICE();
  *found = handle_of(index_of(handle), slot + 1);
  return record_of(now, *found) == NULL ? NVML_ERROR_NOT_FOUND : NVML_SUCCESS;
}
