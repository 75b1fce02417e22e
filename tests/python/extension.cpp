// What a C++ extension sees of the device policy. test_shared_policy.py calls it through ctypes.

#include <string>

#include "gpudibs/policy.hpp"

#pragma GCC visibility push(default)
extern "C" {

const char* resolve() {
  thread_local std::string device;
  device = gpudibs::resolve_device().devices.front();
  return device.c_str();
}

void set_policy(bool gpu, int idx) {
  gpudibs::set_device_policy({gpu, idx < 0 ? std::nullopt : std::optional(idx)});
}

void call_on_gpu(int idx, void (*callback)()) {
  const gpudibs::ScopedDevicePolicy scoped({.idx = idx});
  callback();
}
}
#pragma GCC visibility pop
