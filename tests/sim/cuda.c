// The simulated libcuda. Like the real one it reads the mask once, in cuInit, orders the GPUs fastest first,
// and leaves out those that it can't open. It knows only plain masks: numbers, or UUIDs and their prefixes.

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

#include "scenario.h"

#undef cuDeviceGetUuid

enum { most_devices = 256 };

static const Record* shown[most_devices];
static int shown_count = -1;

#define ENTER()                                                \
  const int failure = enter(scenario(), NULL, SIMULATED_NAME); \
  if (failure != 0) return (CUresult)failure

static int in_order(const Scenario* now, const Record** ordered) {
  const char* order = getenv("CUDA_DEVICE_ORDER");
  const bool by_bus = order != NULL && strcmp(order, "PCI_BUS_ID") == 0;
  int count = 0;
  for (unsigned index = 0; index < now->gpu_count; ++index) {
    const Record* gpu = now->gpus[index];
    if (text_of(gpu, "fail.*") != NULL) continue;
    for (unsigned slot = 0; slot < number_of(gpu, "mig_slots", 0); ++slot) {
      if (slice_of(now, index, slot) != NULL) ordered[count++] = slice_of(now, index, slot);
    }
    if (text_of(gpu, "mig_slots") != NULL) continue;
    int at = count++;
    for (; !by_bus && at > 0 && number_of(ordered[at - 1], "speed", 0) < number_of(gpu, "speed", 0); --at)
      ordered[at] = ordered[at - 1];
    ordered[at] = gpu;
  }
  return count;
}

static const Record* named(const char* entry, const Record** ordered, int count) {
  for (int at = 0; at < count; ++at) {
    const bool is_number = *entry >= '0' && *entry <= '9';
    if (is_number ? strtol(entry, NULL, 10) == at
                  : strncmp(text_of(ordered[at], "uuid"), entry, strlen(entry)) == 0)
      return ordered[at];
  }
  return NULL;
}

SIMULATE(CUresult, cuInit, unsigned flags) {
  (void)flags;
  ENTER();
  if (shown_count >= 0) return CUDA_SUCCESS;
  const Record* ordered[most_devices];
  const int count = in_order(scenario(), ordered);
  const char* mask = getenv("CUDA_VISIBLE_DEVICES");
  int found = 0;
  for (; mask == NULL && found < count; ++found) shown[found] = ordered[found];
  char* entries = strdup(mask == NULL ? "" : mask);
  for (const char* entry = strtok(entries, ","); entry != NULL; entry = strtok(NULL, ",")) {
    shown[found] = named(entry, ordered, count);
    if (shown[found] == NULL) break;
    ++found;
  }
  free(entries);
  if (found == 0) return CUDA_ERROR_NO_DEVICE;
  shown_count = found;
  return CUDA_SUCCESS;
}

SIMULATE(CUresult, cuDeviceGetCount, int* count) {
  ENTER();
  *count = shown_count;
  return shown_count < 0 ? CUDA_ERROR_NOT_INITIALIZED : CUDA_SUCCESS;
}

SIMULATE(CUresult, cuDeviceGet, CUdevice* device, int ordinal) {
  ENTER();
  *device = ordinal;
  return ordinal >= 0 && ordinal < shown_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

SIMULATE(CUresult, cuDeviceGetUuid_v2, CUuuid* uuid, CUdevice device) {
  ENTER();
  const char* text = text_of(shown[device], "uuid") + strlen("GPU-");
  for (size_t at = 0; at < sizeof uuid->bytes; ++at, text += 2) {
    if (*text == '-') ++text;
    uuid->bytes[at] = (char)strtol((char[]){text[0], text[1], '\0'}, NULL, 16);
  }
  return CUDA_SUCCESS;
}
