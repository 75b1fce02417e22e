// The scenario that drives the simulated NVML and CUDA libraries. It is the file that SIM_SCENARIO
// names, read again whenever it changes. Each line is a kind and `key=value` fields, separated by tabs:
//
//   driver   version, cuda; log: a file that gets a line for each call; missing: symbols to lack;
//            static: never read the file again; process_size: the size of a `_v3` process record;
//            and for each start of an NVML that is not open: start_delay (microseconds); leaks: it leaves a
//            descriptor open; starts: a file that gets the pid
//   gpu      uuid, name, total, reserved, used (bytes), utilization, power (mW), temperature, major, minor,
//            mode, display, recovery, remap_failure, speed (CUDA's default order), numa, pcie_switch,
//            nvswitch (a count of links), nvlinks (the index of the peer on each link), power_limit (mW),
//            mig_slots, cores, clock, memory_clock (MHz), bus_width, remap_pending, retirement_pending,
//            ecc_errors, clock_reasons (a mask), fabric (its state), fabric_status, licensed (for a vGPU),
//            memory_node (the NUMA node that its memory is), persistence (on unless it is 0)
//   slice    gpu (an index), slot, uuid, name, total, used, gi, ci
//   process  on (a UUID), pid, memory, graphics; mps: it is a client of MPS; unlisted: it is left out of the
//            lists; listed_pid: the pid that they give for it; alive: it is there, and adds to `used`,
//            while the pid exists
//
// A reading that is left out is not supported. A driver, gpu or slice also takes `fail.FUNCTION=STATUS` and
// `delay.FUNCTION=MICROSECONDS`, where FUNCTION can be `*`, and a delay of -1 hangs for ever.
//
// It is in C so that loading it costs no more than loading a small library must.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char* kind;
  const char* fields;  // key, value, key, value, each ending in a null; then an empty key
  bool has_rules;
} Record;

/// Never changed or freed once read, so threads and forks need no lock.
typedef struct {
  const Record* driver;
  const Record* records;  // ends with a null kind
  const Record** gpus;
  unsigned gpu_count;
  const char* log;
  const char* missing;
  bool is_static;
  long long stamp;
} Scenario;

const Scenario* scenario(void);

/// The value of a record's field; null if it has no such key.
const char* text_of(const Record* record, const char* key);
long long number_of(const Record* record, const char* key, long long otherwise);
bool is_kind(const Record* record, const char* kind);

/// The slice in a slot of a GPU, or null.
const Record* slice_of(const Scenario* now, unsigned gpu, unsigned slot);

/// Logs a call, sleeps as told, and gives the status that it is told to fail with, or 0.
int enter(const Scenario* now, const Record* device, const char* function);

bool is_missing(const char* symbol);

/// Defines `name`, with the type that NVIDIA's header gives it. Except in a DLL, a scenario can take it away.
#ifdef _WIN32
#define SIMULATE(result, name, ...)                                             \
  static __typeof__(name) simulated_##name;                                     \
  __attribute__((dllexport, alias("simulated_" #name))) __typeof__(name)(name); \
  static result simulated_##name(__VA_ARGS__)
#else
#define SIMULATE(result, name, ...)                                                       \
  static __typeof__(name) simulated_##name;                                               \
  __attribute__((used)) static __typeof__(name)* resolve_##name(void) {                   \
    return is_missing(#name) ? NULL : simulated_##name;                                   \
  }                                                                                       \
  __attribute__((visibility("default"), ifunc("resolve_" #name))) __typeof__(name)(name); \
  static result simulated_##name(__VA_ARGS__)
#endif

/// The exported name of the simulated function that this is used in.
#define SIMULATED_NAME (&__func__[sizeof("simulated_") - 1])
