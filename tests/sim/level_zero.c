// A simulated Level Zero driver, which the real loader opens through ZE_ENABLE_ALT_DRIVERS. It reads the
// scenario's `xpu` lines: name, bus, tile, integrated, total, free (bytes), health, reset, temperature, pid,
// pid_memory.

#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenario.h"

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage,readability-non-const-parameter,readability-inconsistent-declaration-parameter-name):
// the loader's names and types

enum { most_gpus = 16 };

// A handle of any kind is a pointer to its GPU's line. Newer loaders look for a table of functions in a
// handle only if the driver announces that it has one.
static const Record* gpus[most_gpus];
static uint32_t gpu_count;

static long long figure(const void* handle, const char* key) {
  return number_of(handle, key, 0);
}

static ze_result_t list_one(const void* handle, uint32_t* count, void* into) {
  *count = 1;
  if (into != NULL) *(const void**)into = handle;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t init(ze_init_flags_t flags) {
  (void)flags;
  const Scenario* now = scenario();
  enter(now, NULL, "zeInit");
  if (getenv("ZE_AFFINITY_MASK") != NULL)
    return ZE_RESULT_ERROR_UNKNOWN;  // it would hide GPUs from the reading
  gpu_count = 0;
  for (const Record* line = now->records; line->kind != NULL && gpu_count < most_gpus; ++line) {
    if (is_kind(line, "xpu")) gpus[gpu_count++] = line;
  }
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_drivers(uint32_t* count, ze_driver_handle_t* drivers) {
  return list_one((const void*)gpus, count, (void*)drivers);
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t* count, ze_device_handle_t* devices) {
  (void)driver;
  *count = gpu_count;
  for (uint32_t at = 0; devices != NULL && at < gpu_count; ++at) devices[at] = (ze_device_handle_t)gpus[at];
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_properties(ze_device_handle_t gpu, ze_device_properties_t* about) {
  if (about->stype != ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  const Record* line = (const Record*)gpu;
  about->type = ZE_DEVICE_TYPE_GPU;
  about->flags = figure(gpu, "integrated") ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0;
  if (text_of(line, "tile") != NULL) about->flags |= (uint32_t)ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE;
  about->subdeviceId = (uint32_t)figure(gpu, "tile");
  about->uuid = (ze_device_uuid_t){{0x86, (uint8_t)figure(gpu, "bus"), (uint8_t)about->subdeviceId}};
  (void)snprintf(about->name, sizeof about->name, "%s", text_of(line, "name"));
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_by_uuid(void* driver, ze_device_uuid_t uuid, const Record** gpu, ze_bool_t* is_tile,
                               uint32_t* tile) {
  (void)driver;
  for (uint32_t at = 0; at < gpu_count; ++at) {
    if (figure(gpus[at], "bus") != uuid.id[1] || figure(gpus[at], "tile") != uuid.id[2]) continue;
    *gpu = gpus[at];
    *is_tile = text_of(*gpu, "tile") != NULL;
    *tile = uuid.id[2];
    return ZE_RESULT_SUCCESS;
  }
  return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t get_pci(zes_device_handle_t gpu, zes_pci_properties_t* about) {
  about->address.bus = (uint32_t)figure(gpu, "bus");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_state(zes_device_handle_t gpu, zes_device_state_t* state) {
  state->reset = (uint32_t)figure(gpu, "reset");
  return ZE_RESULT_SUCCESS;
}

// A card has a module for each of its tiles.
static ze_result_t get_memories(zes_device_handle_t gpu, uint32_t* count, zes_mem_handle_t* modules) {
  *count = 0;
  for (uint32_t at = 0; at < gpu_count; ++at) {
    if (figure(gpus[at], "bus") != figure(gpu, "bus")) continue;
    if (modules != NULL) modules[*count] = (zes_mem_handle_t)gpus[at];
    ++*count;
  }
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memory_properties(zes_mem_handle_t module, zes_mem_properties_t* about) {
  about->onSubdevice = text_of((const Record*)module, "tile") != NULL;
  about->subdeviceId = (uint32_t)figure(module, "tile");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memory_state(zes_mem_handle_t module, zes_mem_state_t* state) {
  state->health = (zes_mem_health_t)figure(module, "health");
  state->size = (uint64_t)figure(module, "total");
  state->free = (uint64_t)figure(module, "free");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_sensors(zes_device_handle_t gpu, uint32_t* count, zes_temp_handle_t* sensors) {
  return list_one(gpu, count, (void*)sensors);
}

static ze_result_t get_temperature(zes_temp_handle_t sensor, double* celsius) {
  *celsius = (double)figure(sensor, "temperature");
  return *celsius > 0 ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

static ze_result_t get_processes(zes_device_handle_t gpu, uint32_t* count, zes_process_state_t* processes) {
  *count = figure(gpu, "pid") != 0;
  if (processes == NULL || *count == 0) return ZE_RESULT_SUCCESS;
  processes->processId = (uint32_t)figure(gpu, "pid");
  processes->memSize = (uint64_t)figure(gpu, "pid_memory");
  processes->engines = ZES_ENGINE_TYPE_FLAG_COMPUTE;
  return ZE_RESULT_SUCCESS;
}

#define TABLE(name, type, ...)                                                                       \
  ze_result_t name(ze_api_version_t version, type* table) { /* NOLINT(bugprone-macro-parentheses) */ \
    (void)version;                                                                                   \
    __VA_ARGS__;                                                                                     \
    return ZE_RESULT_SUCCESS;                                                                        \
  }

TABLE(zeGetGlobalProcAddrTable, ze_global_dditable_t, table->pfnInit = init)
TABLE(zeGetDriverProcAddrTable, ze_driver_dditable_t, table->pfnGet = get_drivers)
TABLE(zeGetDeviceProcAddrTable, ze_device_dditable_t, table->pfnGet = get_devices,
      table->pfnGetProperties = get_properties)
TABLE(zesGetDeviceProcAddrTable, zes_device_dditable_t, table->pfnPciGetProperties = get_pci,
      table->pfnGetState = get_state, table->pfnEnumMemoryModules = get_memories,
      table->pfnEnumTemperatureSensors = get_sensors, table->pfnProcessesGetState = get_processes)
TABLE(zesGetMemoryProcAddrTable, zes_memory_dditable_t, table->pfnGetProperties = get_memory_properties,
      table->pfnGetState = get_memory_state)
TABLE(zesGetTemperatureProcAddrTable, zes_temperature_dditable_t, table->pfnGetState = get_temperature)

// Debian's headers are older than these three functions, so the tables that hold them have no type here.
typedef void (*Entry)(void);
TABLE(zesGetGlobalProcAddrTable, Entry, table[0] = (Entry)init)
TABLE(zesGetDriverExpProcAddrTable, Entry, table[0] = (Entry)get_by_uuid)
TABLE(zesGetDriverProcAddrTable, zes_driver_dditable_t,
      if (version > ZE_API_VERSION_1_4)((Entry*)table)[2] = (Entry)get_drivers)

// The loader wants every table, so the test makes this one answer to all the other names.
TABLE(empty_table, void, (void)table)

// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage,readability-non-const-parameter,readability-inconsistent-declaration-parameter-name)
