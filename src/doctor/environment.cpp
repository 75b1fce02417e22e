#include "doctor/environment.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/format.hpp"
#include "claims/store/folder_store.hpp"
#include "doctor/checks.hpp"
#include "model/machine.hpp"
#include "platform/environment.hpp"
#include "platform/mounts.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"

namespace gpudibs {
namespace {

bool in_slurm_job_without_gpus() {
  constexpr std::array grants{"SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE",
                              "SLURM_SHARDS_ON_NODE"};
  return platform::get_nonempty_env("SLURM_JOB_ID") && std::ranges::none_of(grants, [](const char* name) {
           return platform::get_nonempty_env(name).has_value();
         });
}

}  // namespace

bool in_container() {
  return platform::exists(platform::system_path(".dockerenv")) ||
         platform::exists(platform::system_path("run/.containerenv")) ||
         platform::get_nonempty_env("KUBERNETES_SERVICE_HOST");
}

std::optional<SchedulerJob> scheduler_job() {
  struct Scheduler {
    const char *name, *variable, *option;
  };
  constexpr std::array<Scheduler, 3> schedulers{{
      {"Slurm", "SLURM_JOB_ID", "--gres=gpu:N"},
      {"LSF", "LSB_JOBID", "-gpu num=N"},
      {"PBS", "PBS_JOBID", "-l select=1:ngpus=N"},
  }};
  for (const auto& [name, variable, option] : schedulers) {
    if (const std::optional<std::string> id = platform::get_nonempty_env(variable))
      return SchedulerJob{name, text::printable(*id), text::format("Ask {} for a GPU with {}", name, option)};
  }
  return std::nullopt;
}

std::vector<Finding> claim_caveats(const Machine& machine) {
  std::vector<Finding> caveats;
  const std::size_t visible = visible_candidates(machine).size();
  if (visible == 0 || machine.origin == Origin::demo) return caveats;
  const std::string path = claims::folder_for(machine).path;
  if (in_container() && platform::seems_private_to_container(path)) {
    caveats.push_back(
        {"environment", Severity::warning,
         "the claims folder seems private to this container, so jobs outside it don't see its claims",
         text::format("Start the container with `-v /dev/shm/gpudibs:{}`", text::printable(path))});
  }
  if (in_slurm_job_without_gpus()) {
    caveats.push_back({"environment", Severity::warning,
                       text::format("this Slurm job was granted no GPU, yet it sees {}, which Slurm may give "
                                    "to other jobs whatever is claimed here",
                                    visible),
                       "Ask for --gres=gpu:N"});
  }
  return caveats;
}

void check_environment(Findings& findings, const CheckInput& input) {
  const Findings caveats = claim_caveats(input.machine());
  findings.insert(findings.end(), caveats.begin(), caveats.end());
  std::string where = in_container() ? "in a container" : "not in a container";
  if (const std::optional<SchedulerJob> job = scheduler_job())
    where += text::format(", in {} job {}", job->scheduler, job->id);
  if (caveats.empty()) findings.push_back({"environment", Severity::ok, where});
}

void check_shared_memory(Findings& findings, const CheckInput& /*input*/) {
  std::error_code error;
  const Bytes size = std::filesystem::space(platform::system_path("dev/shm"), error).capacity;
  if (error || size == 0 || size >= 1_GiB) return;
  findings.push_back(
      {"environment", Severity::warning,
       text::format(
           "/dev/shm holds only {}, so data loaders' workers may die of a bus error, and NCCL may fail",
           format_size(size)),
       in_container() ? "Start the container with `--shm-size=8g` or `--ipc=host`"
                      : "Run `sudo mount -o remount,size=8G /dev/shm`"});
}

void check_claims_folder(Findings& findings, const CheckInput& input) {
  if (input.machine().devices.empty()) return;
  if (const std::optional<Problem> why = platform::why_unavailable(platform::Ability::claims)) {
    findings.push_back(finding_for("claims", Severity::note, *why));
    return;
  }
  try {
    claims::FolderStore store({input.machine()});
    // Test the claims folder by writing to it. This record names no GPU, so it affects nobody.
    const auto trial = store.publish(claims::RecordKind::hint, {}, "");
    const std::size_t live = claims::read_all(store, claims::RecordKind::claim).size();
    findings.push_back({"claims", Severity::ok,
                        text::format("{} works, and has {}", text::printable(store.location().path),
                                     text::count_of(live, "claim"))});
  } catch (const Error& error) {
    findings.push_back(finding_for("claims", Severity::error, problem_of(error), "Set GPUDIBS_DIR"));
  }
}

}  // namespace gpudibs
