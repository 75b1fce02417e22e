// Calls that only the benchmark's peers make. Without them a peer would be timed handling errors.

#include "nvml_sim.h"

/// Defines a call whose last parameter, `value`, is given 0.
#define NVML_ZERO(name, ...)                     \
  NVML(name, nvmlDevice_t handle, __VA_ARGS__) { \
    ENTER_DEVICE();                              \
    *value = 0;                                  \
    return NVML_SUCCESS;                         \
  }

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter): NVIDIA's signatures
NVML_ZERO(nvmlDeviceGetClockInfo, nvmlClockType_t type, unsigned* value)
NVML_ZERO(nvmlDeviceGetDecoderUtilization, unsigned* utilization, unsigned* value)
NVML_ZERO(nvmlDeviceGetDisplayMode, nvmlEnableState_t* value)
NVML_ZERO(nvmlDeviceGetDriverModel_v2, nvmlDriverModel_t* current, nvmlDriverModel_t* value)
NVML_ZERO(nvmlDeviceGetEncoderUtilization, unsigned* utilization, unsigned* value)
NVML_ZERO(nvmlDeviceGetFanSpeed, unsigned* value)
NVML_ZERO(nvmlDeviceGetPcieThroughput, nvmlPcieUtilCounter_t counter, unsigned* value)
NVML_ZERO(nvmlDeviceGetPerformanceState, nvmlPstates_t* value)
NVML_ZERO(nvmlDeviceGetPowerManagementLimit, unsigned* value)
NVML_ZERO(nvmlDeviceGetTotalEccErrors, nvmlMemoryErrorType_t type, nvmlEccCounterType_t counter,
          unsigned long long* value)
NVML_ZERO(nvmlDeviceIsMigDeviceHandle, unsigned* value)
// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)
