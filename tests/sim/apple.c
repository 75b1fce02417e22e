// Simulated Metal, IOKit, CoreFoundation and Objective-C run time, as far as gpudibs calls them. It is
// written from the same reading of Apple's interfaces as the probe, so it tests the probe's logic and not
// that reading. The scenario's first gpu gives name, total, used and utilization.

#include <stdint.h>
#include <string.h>

#include "scenario.h"

#pragma GCC visibility push(default)

enum { registry_id = 77, service = 5 };

static const Record* gpu(void) {
  return scenario()->gpu_count > 0 ? scenario()->gpus[0] : NULL;
}

const void* MTLCopyAllDevices(void) {
  enter(scenario(), NULL, "MTLCopyAllDevices");
  return gpu();
}

const char* sel_registerName(const char* name) {
  return name;
}

uintptr_t objc_msgSend(const void* receiver, const char* selector) {
  if (receiver == NULL) return 0;
  if (strcmp(selector, "name") == 0) return (uintptr_t)text_of(receiver, "name");
  if (strcmp(selector, "recommendedMaxWorkingSetSize") == 0)
    return (uintptr_t)number_of(receiver, "total", 0);
  if (strcmp(selector, "registryID") == 0) return registry_id;
  if (strcmp(selector, "hasUnifiedMemory") == 0) return 1;
  return (uintptr_t)receiver;  // firstObject and UTF8String
}

const void* IORegistryEntryIDMatching(uint64_t id) {
  return id == registry_id ? gpu() : NULL;
}

unsigned IOServiceGetMatchingService(unsigned port, const void* matching) {
  return port == 0 && matching != NULL ? service : 0;
}

const void* IORegistryEntryCreateCFProperty(unsigned entry, const char* key) {
  return entry == service && strcmp(key, "PerformanceStatistics") == 0 ? gpu() : NULL;
}

const char* CFStringCreateWithCString(const void* allocator, const char* characters) {
  return allocator == NULL ? characters : NULL;
}

const char* CFDictionaryGetValue(const void* dictionary, const char* key) {
  const char* field = strcmp(key, "Alloc system memory") == 0 ? "used" : "utilization";
  return text_of(dictionary, field) != NULL ? field : NULL;
}

bool CFNumberGetValue(const char* field, long type, int64_t* value) {
  *value = number_of(gpu(), field, 0);
  return type == 4;
}

void CFRelease(const void* object) {
  if (object == NULL) __builtin_trap();  // as the real one does
}
