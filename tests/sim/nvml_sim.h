#pragma once

#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <stdatomic.h>
#include <stdint.h>

#include "scenario.h"

// A handle is a number, so that it outlives a change of scenario.
static inline nvmlDevice_t handle_of(unsigned gpu, unsigned slot_plus_one) {
  return (nvmlDevice_t)(((uintptr_t)slot_plus_one << 16U) | (gpu + 1U));  // NOLINT(performance-no-int-to-ptr)
}

static inline unsigned index_of(nvmlDevice_t handle) {
  return (unsigned)((uintptr_t)handle & 0xFFFFU) - 1;
}

static inline const Record* record_of(const Scenario* now, nvmlDevice_t handle) {
  const unsigned slot_plus_one = (unsigned)((uintptr_t)handle >> 16U);
  if (index_of(handle) >= now->gpu_count) return NULL;
  return slot_plus_one == 0 ? now->gpus[index_of(handle)]
                            : slice_of(now, index_of(handle), slot_plus_one - 1);
}

#define NVML(name, ...) SIMULATE(nvmlReturn_t, name, __VA_ARGS__)

/// Calls to nvmlInit minus calls to nvmlShutdown. While that is 0, every call fails.
extern atomic_int open_sessions;

/// Begins a call: declares `now`, and returns if the call is to fail.
#define ENTER(record)                                      \
  if (open_sessions == 0) return NVML_ERROR_UNINITIALIZED; \
  const Scenario* now = scenario();                        \
  const int failure = enter(now, record, SIMULATED_NAME);  \
  if (failure != 0) return (nvmlReturn_t)failure

/// Begins a call on `handle`: declares `now` and `device`, and returns if the call is to fail.
#define ENTER_DEVICE()                                    \
  const Record* device = record_of(scenario(), handle);   \
  if (device == NULL) return NVML_ERROR_INVALID_ARGUMENT; \
  ENTER(device)

/// Defines a call that gives one number of the scenario.
#define NVML_NUMBER(name, type, key)                                   \
  NVML(name, nvmlDevice_t handle, __typeof__(type)* value) {           \
    ENTER_DEVICE();                                                    \
    if (text_of(device, key) == NULL) return NVML_ERROR_NOT_SUPPORTED; \
    *value = (type)number_of(device, key, 0);                          \
    return NVML_SUCCESS;                                               \
  }

/// The memory on a device of the scenario's `alive` processes whose pids still exist.
unsigned long long allocated_on(const Scenario* now, const Record* device);

/// GPU N is on bus N + 1.
void describe_bus(unsigned index, nvmlPciInfo_t* pci);
