#include "policy/ranks.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "model/machine.hpp"
#include "platform/environment.hpp"

namespace gpudibs {
namespace {

struct Rank {
  int number = 0;
  int count = 0;           ///< how many ranks this machine has
  bool names_gpu = false;  ///< scripts take `cuda:number` for granted under this launcher
};

int number_in(const char* variable) {
  return text::to_integer(platform::get_nonempty_env(variable).value_or("")).value_or(-1);
}

/// This machine's entry in srun's list of tasks for each node, such as `2(x3),1`. sbatch sets no such list.
int tasks_of_slurm_step() {
  const std::string list = platform::get_env("SLURM_STEP_TASKS_PER_NODE").value_or("");
  int node = number_in("SLURM_NODEID");
  for (const std::string_view entry : text::words(list, ",")) {
    const std::vector<std::string_view> numbers = text::words(entry, "(x)");
    node -= numbers.size() == 2 ? text::to_integer<std::uint16_t>(numbers.back()).value_or(1) : 1;
    if (node < 0 && !numbers.empty()) return text::to_integer(numbers.front()).value_or(-1);
  }
  return -1;
}

/// Launchers nest, as torchrun does under srun, so the innermost come first.
std::optional<Rank> own_rank() {
  const std::array ranks{
      Rank{number_in("LOCAL_RANK"), number_in("LOCAL_WORLD_SIZE"), true},  // torchrun
      Rank{number_in("LOCAL_RANK"), number_in("LOCAL_SIZE"), true},        // DeepSpeed
      Rank{number_in("OMPI_COMM_WORLD_LOCAL_RANK"), number_in("OMPI_COMM_WORLD_LOCAL_SIZE")},
      Rank{number_in("MPI_LOCALRANKID"), number_in("MPI_LOCALNRANKS")},  // MPICH and Intel MPI
      Rank{number_in("MV2_COMM_WORLD_LOCAL_RANK"), number_in("MV2_COMM_WORLD_LOCAL_SIZE")},
      Rank{number_in("PALS_LOCAL_RANKID"), number_in("PALS_LOCAL_SIZE")},
      Rank{number_in("SLURM_LOCALID"), tasks_of_slurm_step()}};
  for (const Rank& rank : ranks) {
    if (rank.count > 1 && rank.number >= 0 && rank.number < rank.count) return rank;
  }
  return std::nullopt;
}

/// The rank's own `cuda:N`, if each rank has one and the workload runs there.
std::optional<Placement> numbered_device(const policy::Scene& scene, const Rank& rank) {
  std::vector<const Device*> gpus = by_ordinal(scene.machine());
  // If every GPU has an ordinal, the null entries are GPUs that a cluster scheduler did not give this job.
  const auto is_numbered = [](const Device* gpu) { return gpu->visibility.ordinal.has_value(); };
  if (std::ranges::all_of(leading_candidates(scene.machine()), is_numbered)) std::erase(gpus, nullptr);
  if (std::cmp_less(gpus.size(), rank.count)) return std::nullopt;
  const Device* own = at_ordinal(gpus, rank.number);
  if (own == nullptr) return Placement{{text::format("cuda:{}", rank.number)}, scene.machine().warnings};
  if (scene.misfits.why(*own)) return std::nullopt;
  // A rank keeps even a faulty or reserved GPU, since every other GPU belongs to another rank.
  Placement placement = on_gpu(scene, *own);
  if (!own->problems.empty())
    placement.warnings.push_back(
        text::format("The GPU of rank {} is faulty: {}", rank.number, own->problems.front()));
  if (own->reserved)
    placement.warnings.push_back(
        text::format("The GPU of rank {} is reserved: {}", rank.number, *own->reserved));
  return placement;
}

/// The GPUs that ranks may share out: sound, unclaimed, of one kind, and the user's own holds first.
std::vector<const Device*> open_gpus(const policy::Scene& scene) {
  const SelectContext context = scene.state.context(claims::Purpose::auto_cuda);
  std::vector<const Device*> gpus = visible_candidates(scene.machine());
  std::erase_if(gpus, [&](const Device* gpu) {
    const GpuClaims& held = context.on(*gpu);
    return !scene.allows(*gpu) || !held.holders.empty() || held.other_own_job ||
           (context.inside_job && !held.enclosing);
  });
  const auto kind = [&](const Device* gpu) {
    return std::pair(scene.misfits.why(*gpu).has_value(), precedence(*gpu));
  };
  if (gpus.empty()) return gpus;
  const auto best = kind(std::ranges::min(gpus, {}, kind));
  std::erase_if(gpus, [&](const Device* gpu) { return kind(gpu) != best; });
  std::ranges::sort(gpus, {}, [&](const Device* gpu) {
    return std::pair(!context.on(*gpu).ours, gpu->visibility.ordinal);
  });
  return gpus;
}

}  // namespace

std::optional<int> local_rank() {
  const std::optional<Rank> rank = own_rank();
  return rank ? std::optional(rank->number) : std::nullopt;
}

std::optional<Placement> policy::device_of_rank(const Scene& scene,
                                                const std::vector<const Device*>& claimed) {
  const std::optional<Rank> rank = own_rank();
  if (!rank) return std::nullopt;
  if (rank->names_gpu && claimed.empty()) {
    if (std::optional<Placement> numbered = numbered_device(scene, *rank)) return numbered;
  }
  const std::vector<const Device*> gpus = claimed.empty() ? open_gpus(scene) : claimed;
  if (gpus.empty()) return std::nullopt;
  return on_gpu(scene, *gpus[static_cast<std::size_t>(rank->number) % gpus.size()]);
}

}  // namespace gpudibs
