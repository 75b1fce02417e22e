#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "claims/record.hpp"
#include "model/outcome.hpp"
#include "platform/deadline.hpp"
#include "supervisor/poller.hpp"

namespace gpudibs::supervisor {

/// Watches the GPUs and the host while a job runs, for its peak memory and for evidence of why it fails. The
/// job's processes are the descendants of this process.
class Monitor {
 public:
  /// `claim` has no GPUs for a job that needs none.
  Monitor(claims::Record claim, Watched watched);

  /// Watches these GPUs from now on. Called when a GPU is added to the job's claim.
  void set_gpus(const std::vector<claims::Share>& gpus) { claim_.gpus = gpus; }

  [[nodiscard]] Seconds time_to_sample() const {
    return reads_gpus_ ? poller_.time_to_poll() : Seconds::max();
  }

  /// Samples often from now on, as when it matters whether leftover processes are on a GPU.
  void look_closely();

  /// If a sample is due, takes it, and returns the most memory that the job uses on one GPU. Otherwise 0.
  Bytes sample();

  [[nodiscard]] bool is_on_gpu(int pid) const { return on_gpu_.contains(pid); }

  /// Adds clues to why a job failed to `outcome`. Call it before the job's claim ends. `output` is the end of
  /// what the job wrote.
  void add_evidence(Outcome& outcome, std::string_view output);

 private:
  Bytes read_gpus(const Reading& reading, bool job_has_ended);
  Bytes read_processes(const Machine& machine, const Device& device, bool job_has_ended);
  void count_host_kills();

  claims::Record claim_;
  bool reads_gpus_;
  Seconds period_{0.25};
  Poller poller_;
  Seconds settles_at_ = claim_.since + starting_time;  // the uptime from which samples are rare
  platform::Instant next_count_;  // when next to read the kernel's count of out-of-memory kills

  std::set<int> on_gpu_;     // the job's pids that were on a GPU at the last sample
  std::set<int> ever_ours_;  // the job's pids in any sample; the driver may list one after it has exited
  std::string neighbour_;
  Bytes neighbours_memory_ = 0;
  std::string fault_;
  std::optional<std::uint64_t> host_kills_;
  std::optional<platform::Instant> last_host_kill_;
};

}  // namespace gpudibs::supervisor
