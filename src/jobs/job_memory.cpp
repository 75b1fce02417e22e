#include "jobs/job_memory.hpp"

#include <algorithm>

#include "claims/store/this_process.hpp"
#include "gpudibs/errors.hpp"
#include "model/machine.hpp"
#include "probe/probe.hpp"

namespace gpudibs::jobs {

std::map<int, Bytes> MemorySampler::sample(Seconds period, std::optional<Vendor> vendor,
                                           const Options& options) {
  const platform::Instant start = platform::Clock::now();
  if (start < next_ || saved_source(options)) return {};
  Machine machine;
  try {
    machine = read_machine({.processes = true, .vendor = vendor}, options);
  } catch (const DriverError&) {
    machine = {};
  }
  // A slow driver is asked less often.
  next_ = platform::after(std::max<Seconds>(period, (platform::Clock::now() - start) * 20));

  const claims::FindAncestry find_ancestry = claims::ancestry_on(machine);
  std::map<int, Bytes> most;
  for (const Device* device : candidates(std::as_const(machine))) {
    std::map<int, Bytes> here;
    for (const Process& process : device->processes) {
      for (const ProcessId& ancestor : find_ancestry(process.pid.value_or(0))) {
        here[ancestor.pid] += process.memory.value_or(0);
        most[ancestor.pid] = std::max(most[ancestor.pid], here[ancestor.pid]);
      }
    }
  }
  return most;
}

}  // namespace gpudibs::jobs
