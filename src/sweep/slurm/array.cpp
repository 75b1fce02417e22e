#include "sweep/slurm/array.hpp"

#include <filesystem>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "jobs/frozen_command.hpp"
#include "jobs/frozen_copy.hpp"
#include "platform/path.hpp"
#include "sweep/script.hpp"

namespace gpudibs::slurm {
namespace {

// The shell script of a Slurm task. It begins by making the task's folder, so if an array was submitted
// twice, only one copy runs. That copy may run again if Slurm requeues it, since it keeps its job id. The
// jobs' commands are in a separate file, because sbatch refuses some text that an argument can hold.
//
// The log is written through a pipe, so that a job can't truncate it by opening /dev/stderr. If the pipe
// outlasts the job, the job has left processes behind. They are waited for while they use 2% of a processor.
constexpr std::string_view task_script = R"sh(
gpudibs_task=$gpudibs_array/$SLURM_ARRAY_TASK_ID
mkdir "$gpudibs_task" || [ -e "$gpudibs_task/job-$SLURM_JOB_ID" ] || exit 0
: >"$gpudibs_task/job-$SLURM_JOB_ID"
rm -f "$gpudibs_task/end"
unset GPUDIBS_CLAIM GPUDIBS_UUIDS
. "$gpudibs_array/jobs.sh"
export GPUDIBS_RESULT="$gpudibs_array/../../results/$gpudibs_name.json" PYTHONUNBUFFERED="${PYTHONUNBUFFERED-1}"
export GPUDIBS_JOB GPUDIBS_JOB_DIR
rm -f "$GPUDIBS_RESULT"
mkdir -p "$GPUDIBS_JOB_DIR"
gpudibs_log=$gpudibs_array/../../logs/$gpudibs_name.log
[ ! -s "$gpudibs_log" ] || printf '\ngpudibs: running it again\n' >>"$gpudibs_log"
[ ! -s "$gpudibs_log" ] || wc -c <"$gpudibs_log" >"$gpudibs_task/log-start"

gpudibs_pipe=$(mktemp -u) && mkfifo -m 600 "$gpudibs_pipe" || exit 1
(trap '' TERM; exec cat "$gpudibs_pipe" >>"$gpudibs_log") &
gpudibs_writer=$!
exec 3>"$gpudibs_pipe"
rm "$gpudibs_pipe"
echo "$(date +%s.%3N) $SLURMD_NODENAME ${CUDA_VISIBLE_DEVICES:-$ROCR_VISIBLE_DEVICES}" >"$gpudibs_task/start"
(exec "$@" 3>&-) </dev/null >&3 2>&3
gpudibs_status=$?
exec 3>&-

gpudibs_ticks() {
  cat /proc/$$/stat /proc/[0-9]*/stat 2>/dev/null |
    awk '{ sub(/.*\) /, "") } NR == 1 { group = $3 } $3 == group { ticks += $12 + $13 } END { print ticks + 0 }'
}
gpudibs_left=
sleep 0.1
while kill -0 $gpudibs_writer 2>/dev/null && sleep 1 && kill -0 $gpudibs_writer 2>/dev/null && [ $gpudibs_status = 0 ]; do
  gpudibs_before=$(gpudibs_ticks)
  sleep 10
  kill -0 $gpudibs_writer 2>/dev/null && [ $(($(gpudibs_ticks) - gpudibs_before)) -lt 20 ] && break
  gpudibs_left=work
done
rmdir "$GPUDIBS_JOB_DIR" 2>/dev/null
echo "$(date +%s.%3N) $gpudibs_status $gpudibs_left" >"$gpudibs_task/end"
exit $gpudibs_status
)sh";

std::string path_of(const sweeps::SweepState& sweep, const std::string& name) {
  return sweep.folder().path("/slurm/" + name);
}

/// The words of a one-line file. Empty until the line has been written to its end.
std::vector<std::string> read_words(const std::string& path) {
  const std::string line = platform::read_file(path, 4096).value_or("");
  const std::vector<std::string_view> words =
      line.ends_with('\n') ? text::words(line) : std::vector<std::string_view>();
  return {words.begin(), words.end()};
}

Time time_of(std::string_view word) {
  return Time(std::chrono::duration_cast<Time::duration>(
      Seconds(std::clamp(text::take_decimal(word).value_or(0), 0.0, 4e9))));
}

}  // namespace

std::string write_script(const sweeps::SweepState& sweep, const std::string& array,
                         const std::vector<JournalEntry>& tasks) {
  const std::string folder = path_of(sweep, array);
  jobs::link_new_data(sweep.sweep().frozen);
  std::string cases = "case $SLURM_ARRAY_TASK_ID in\n";
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    const JournalEntry& job = tasks[task];
    const std::string dir = sweep.folder().own_folder(job.name);
    cases +=
        text::format("{}) gpudibs_name={} GPUDIBS_JOB={} GPUDIBS_JOB_DIR={}; set --", task,
                     text::shell_quote(job.name), sweep.sweep().id_of(job.number), text::shell_quote(dir));
    for (const std::string& word : jobs::with_frozen_code(
             sweeps::command_to_run(sweep.jobs(), job.number - 1, dir), sweep.sweep().frozen))
      cases += ' ' + text::shell_quote(word);
    cases += " ;;\n";
  }
  const std::string script =
      text::format("#!/bin/sh\ngpudibs_array={}{}", text::shell_quote(folder), task_script);
  std::error_code error = platform::make_directories(folder);
  if (!error) error = platform::write_file(folder + "/jobs.sh", cases + "esac\n");
  if (!error) error = platform::write_file(folder + "/task.sh", script);
  if (error) throw sweeps::cannot_write(folder, error);
  return folder + "/task.sh";
}

void note_clusters(const sweeps::SweepState& sweep, const std::string& array, const std::string& clusters) {
  const std::string path = path_of(sweep, array) + "/clusters";
  if (const std::error_code error = platform::write_file(path, clusters + '\n'))
    throw sweeps::cannot_write(path, error);
}

std::string clusters_of(const sweeps::SweepState& sweep, const std::string& array) {
  const std::vector<std::string> words = read_words(path_of(sweep, array) + "/clusters");
  return words.empty() ? "" : words.front();
}

TaskFiles read_task(const sweeps::SweepState& sweep, const std::string& task) {
  TaskFiles files;
  const std::vector<std::string> start = read_words(path_of(sweep, task) + "/start");
  if (start.size() < 2) return files;
  files.started = time_of(start[0]);
  if (const std::vector<std::string> size = read_words(path_of(sweep, task) + "/log-start"); !size.empty())
    files.log_start = text::to_integer<std::uint64_t>(size[0]).value_or(0);
  const std::string devices = start.size() > 2 ? start[2] : "?";
  for (const std::string_view gpu : text::words(devices, ","))
    files.gpus += text::printable(text::format("{}{}:{}", files.gpus.empty() ? "" : ",", start[1], gpu));
  if (const std::vector<std::string> end = read_words(path_of(sweep, task) + "/end"); end.size() >= 2) {
    files.left_work = end.size() > 2;
    files.ended = time_of(end[0]);
    files.status = text::to_integer(end[1]);
  }
  return files;
}

bool forbid_task(const sweeps::SweepState& sweep, const std::string& task) {
  std::error_code error;
  return std::filesystem::create_directory(path_of(sweep, task), error) || error;
}

}  // namespace gpudibs::slurm
