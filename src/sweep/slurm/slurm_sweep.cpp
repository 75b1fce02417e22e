// A sweep as Slurm job arrays. The journal names each task before it is sent, and each array has a name of
// its own, so a client that is killed at any moment can find its tasks again.

#include <algorithm>
#include <map>
#include <set>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "jobs/log_pipe.hpp"
#include "platform/child.hpp"
#include "platform/wait.hpp"
#include "supervisor/output.hpp"
#include "sweep/run.hpp"
#include "sweep/script.hpp"
#include "sweep/slurm/array.hpp"
#include "sweep/slurm/commands.hpp"

namespace gpudibs::sweeps {
namespace {

using slurm::Answer;

constexpr std::size_t most_outstanding = 4000;  // well below the usual MaxJobCount
constexpr Seconds quickest_poll{2};             // no faster, since a whole site shares Slurm
constexpr Seconds slowest_poll{30};
constexpr Seconds file_lag{70};  // NFS caches a listing for up to a minute
constexpr Seconds cancel_timeout{60};

/// A task's outcome, from its Slurm `state` and its files. `state` is empty if Slurm does not know the task.
Outcome outcome_of(const std::string& state, const slurm::TaskFiles& files, bool begun,
                   const std::string& log) {
  Outcome outcome{.ending = Ending::fault,
                  .started = files.started,
                  .ended = files.ended.value_or(std::chrono::system_clock::now()),
                  .gpus = files.gpus,
                  .status = files.status};
  if (!state.empty() && state != "COMPLETED" && state != "FAILED") {
    outcome.detail = "Slurm says " + state;
    if (state == "TIMEOUT") outcome.ending = Ending::time_limit;
    outcome.evidence.out_of_host_memory = state == "OUT_OF_MEMORY";
  } else if (!files.status) {
    outcome.detail = begun || state.empty() ? "Slurm no longer has it, and it left no result"
                                            : "it left no trace: do the nodes see the sweep's folder?";
  } else if (files.left_work) {
    outcome.detail = "it left work running, whose exit status is not known on Slurm; let it `wait` for that";
  } else {
    outcome.ending = Ending::exited;
    if (files.status == 0) return outcome;
    const auto file = platform::File::open(log, platform::File::Mode::read);
    const supervisor::LastWords words =
        supervisor::read_last_words(jobs::end_of_file(file, 64_KiB, files.log_start));
    outcome.evidence = {.out_of_gpu_memory = words.out_of_gpu_memory, .exception = words.exception};
  }
  return outcome;
}

std::string array_of(const JournalEntry& task) {
  return task.task.substr(0, task.task.find('/'));
}

class SlurmSweep {
 public:
  SlurmSweep(SweepState& sweep, Gres gres, const Options& options)
      : sweep_(sweep), gres_(std::move(gres)), options_(options) {}

  void run() {
    if (const auto running = sweep_.take_inherited(); !running.empty())
      throw InputError(text::format("job {} is still running on this machine", running.begin()->first + 1),
                       "Resume without --on slurm");
    while (sweep_.stop_signal() == 0) {
      sweep_.read_cancellations();
      if (sweep_.slurm_tasks().empty() || note_answer(poll())) {
        sweep_.finish_resuming();
        while (sweep_.stop_signal() == 0 && submit()) period_ = quickest_poll;
        if (sweep_.slurm_tasks().empty() && !sweep_.next()) return;
      }
      sleep_until_next_poll();
    }
    cancel();
  }

 private:
  struct Unsent {
    std::string array;
    std::string script;
    std::size_t size;
    std::string gres;
  };

  /// Says once that the controller has fallen silent, and once that it is back.
  bool note_answer(bool answered) {
    if (std::exchange(answering_, answered) != answered) {
      sweep_.notify(answered ? "Slurm answers again" : "Slurm does not answer; the jobs go on, and so do we",
                    true);
    }
    return answered;
  }

  void sleep_until_next_poll() {
    const platform::Instant end = platform::after(period_);
    period_ = std::min(period_ * 1.2, slowest_poll);
    while (platform::SteadyClock::now() < end && (cancelling_ || sweep_.stop_signal() == 0)) {
      sweep_.show_progress(running_.size());
      if (options_.on_tick) options_.on_tick();
      platform::wait_for_any({}, std::min(end, platform::after(platform::Deadline::tick_period)));
    }
  }

  [[nodiscard]] std::vector<JournalEntry> tasks() const {
    std::vector<JournalEntry> submitted;
    for (const auto& [index, entry] : sweep_.slurm_tasks()) submitted.emplace_back(entry).number = index + 1;
    return submitted;
  }

  [[nodiscard]] std::set<std::string> arrays() const {
    std::set<std::string> names;
    for (const JournalEntry& task : tasks()) names.insert(array_of(task));
    return names;
  }

  /// Asks Slurm for the tasks' states, and records those that have ended. False if Slurm does not answer.
  bool poll() {
    std::map<std::string, std::vector<std::string>> by_clusters;
    for (const std::string& array : arrays()) by_clusters[slurm::clusters_of(sweep_, array)].push_back(array);
    std::map<std::string, slurm::TaskState> states;
    for (const auto& [clusters, names] : by_clusters) {
      auto listed = slurm::task_states(text::join(names, ","), clusters, options_);
      if (!listed) return false;
      states.merge(*listed);
    }
    for (const JournalEntry& task : tasks()) {
      const auto& [state, id, reason] = states[task.task];
      if (state == "PENDING" && reasons_.insert(reason).second)
        sweep_.notify("Slurm keeps jobs pending, for the reason " + reason, true);
      if (!state.empty() && !slurm::has_ended(state) && sweep_.is_cancelled(task.number - 1))
        slurm::cancel_task(id, slurm::clusters_of(sweep_, array_of(task)), options_);
      const bool awaited = unsent_ && task.task.starts_with(unsent_->array) && !cancelling_;
      if (state == "RUNNING") note_running(task);
      if (state == "PENDING") running_.erase(task.task);  // Slurm may have requeued the task
      if (slurm::has_ended(state) || (state.empty() && !awaited)) record_end(task, state);
    }
    return true;
  }

  void note_running(const JournalEntry& task) {
    if (running_.contains(task.task)) return;
    const slurm::TaskFiles files = slurm::read_task(sweep_, task.task);
    if (!files.started) return;
    running_.insert(task.task);
    sweep_.notify_start(task.number - 1, files.gpus);
  }

  /// Writes a task's end to the journal, unless its status files may still be on their way over NFS. `state`
  /// is Slurm's state for the task, or empty if Slurm does not know the task.
  void record_end(JournalEntry task, const std::string& state) {
    const slurm::TaskFiles files = slurm::read_task(sweep_, task.task);
    const bool ended_normally = state.empty() || state == "COMPLETED" || state == "FAILED";
    const bool begun = !slurm::forbid_task(sweep_, task.task);
    if (ended_normally && begun && !files.status && !cancelling_ && (!state.empty() || !files.started)) {
      if (platform::SteadyClock::now() <
          overdue_.try_emplace(task.task, platform::after(file_lag)).first->second)
        return;
    }
    running_.erase(task.task);
    overdue_.erase(task.task);
    Outcome outcome = outcome_of(state, files, begun, sweep_.folder().log_path(task.name));
    const bool was_cut_short = !ended_normally || !files.status;
    if (was_cut_short && cancelling_) outcome.ending = Ending::stopped;
    if (was_cut_short && sweep_.is_cancelled(task.number - 1)) outcome.ending = Ending::cancelled;
    record(std::move(task), outcome);
    period_ = std::max(quickest_poll, period_ / 2);
  }

  void record(JournalEntry task, const Outcome& outcome) {
    const std::size_t index = task.number - 1;
    task.event = Event::end;
    task.list = sweep_.sweep().list;
    task.outcome = outcome;
    static_cast<void>(platform::sync_file(sweep_.folder().result_path(task.name)));  // if there is one
    sweep_.append({task});
    sweep_.note_end(index, task);
  }

  /// Writes the next job array to the journal and to `unsent_`, unless Slurm already has enough of our tasks.
  void prepare() {
    const std::size_t outstanding = sweep_.slurm_tasks().size();
    // Slurm limits the running tasks of each array separately, so under --jobs submit one array at a time.
    if (!sweep_.next() || outstanding >= (sweep_.settings().jobs ? 1 : most_outstanding) ||
        outstanding > resume_at_)
      return;
    if (!array_limit_) array_limit_ = slurm::array_limit(clusters_, options_);
    if (!array_limit_) {
      note_answer(false);
      return;
    }
    const std::string array = "gpudibs-" + random_id();
    std::vector<JournalEntry> jobs;
    const std::optional<int> count = count_of_line(sweep_.jobs(), sweep_.next().value_or(0));
    for (auto index = sweep_.next(); index && jobs.size() < array_limit_; index = sweep_.next()) {
      if (count_of_line(sweep_.jobs(), *index) != count) break;  // an array's tasks all get as many GPUs
      JournalEntry& entry = jobs.emplace_back(sweep_.entry_for(*index, Event::submit));
      entry.task = text::format("{}/{}", array, jobs.size() - 1);
      sweep_.note_start(*index, entry);
    }
    sweep_.append(jobs);
    unsent_ = {array, slurm::write_script(sweep_, array, jobs), jobs.size(), gres_.at(count)};
    slurm::note_clusters(sweep_, array, clusters_);
  }

  [[nodiscard]] Answer send(const Unsent& unsent) const {
    const Sweep& settings = sweep_.settings();
    std::vector<std::string> command{"sbatch", "--parsable", "--nodes=1", "--gres=" + unsent.gres,
                                     "--output=/dev/null"};
    // Slurm may requeue a job only if its owner says that running it twice is safe.
    if (!slurm::is_requeue_set()) command.emplace_back("--no-requeue");
    command.insert(command.end(), settings.sbatch_args.begin(), settings.sbatch_args.end());
    command.insert(command.end(), {"--job-name=" + unsent.array,
                                   text::format("--array=0-{}{}", unsent.size - 1,
                                                settings.jobs ? text::format("%{}", *settings.jobs) : ""),
                                   unsent.script});
    // sbatch inherits the folder's lock, so if we are killed, no new sweep starts until sbatch is done.
    const platform::File inherited = platform::inheritable_copy(sweep_.sweep().lock);
    return slurm::call(command, options_);
  }

  /// Sends the next array, and returns whether Slurm took it. After no answer, the same array is sent again,
  /// which does no harm if it did arrive.
  bool submit() {
    if (!unsent_) prepare();
    if (!unsent_) return false;
    const Unsent unsent = *unsent_;
    const Answer answer = send(unsent);
    if (!note_answer(answer.kind != Answer::Kind::no_answer)) return false;
    unsent_.reset();
    if (answer.kind == Answer::Kind::ok) {
      resume_at_ = most_outstanding;
      const std::vector<std::string_view> words = text::words(answer.text);
      std::string_view cluster = words.empty() ? "" : words.back();  // sbatch prints `ID;CLUSTER` or `ID`
      const std::string_view id = text::take_until(cluster, ';');
      if (!cluster.empty()) slurm::note_clusters(sweep_, unsent.array, std::string(cluster));
      sweep_.notify(text::format("sent {} to Slurm as array {}{}{}", text::count_of(unsent.size, "job"), id,
                                 cluster.empty() ? "" : " on ", cluster),
                    true);
      return true;
    }
    withdraw(unsent.array);
    const std::size_t outstanding = sweep_.slurm_tasks().size();
    if (answer.kind == Answer::Kind::refused || (outstanding == 0 && unsent.size == 1))
      throw InputError("Slurm refuses the jobs: " + answer.text);
    // Slurm's limit on the user's jobs was reached: send fewer at a time, or wait for half of ours to end.
    if (outstanding == 0) array_limit_ = unsent.size / 2;
    resume_at_ = outstanding / 2;
    return false;
  }

  void withdraw(const std::string& array) {
    for (const JournalEntry& task : tasks()) {
      if (!task.task.starts_with(array) || !slurm::forbid_task(sweep_, task.task)) continue;
      record(task, {.ending = Ending::gave_way,
                    .detail = "Slurm did not take it",
                    .ended = std::chrono::system_clock::now()});
    }
  }

  /// Cancels all the tasks. Those whose end we don't see stay open in the journal, for the next run to find.
  void cancel() {
    cancelling_ = true;
    period_ = quickest_poll;
    if (!tasks().empty()) sweep_.notify("cancelling " + text::count_of(tasks().size(), "job"), true);
    for (const std::string& array : arrays()) {
      if (!note_answer(slurm::cancel_array(array, slurm::clusters_of(sweep_, array), options_))) return;
    }
    const platform::Instant end = platform::after(cancel_timeout);
    while (poll() && !tasks().empty() && platform::SteadyClock::now() < end) sleep_until_next_poll();
  }

  SweepState& sweep_;
  Gres gres_;
  const Options& options_;
  std::string clusters_ = slurm::requested_clusters(sweep_.settings().sbatch_args);
  std::optional<std::size_t> array_limit_;
  std::size_t resume_at_ = most_outstanding;
  std::optional<Unsent> unsent_;
  std::set<std::string> running_;
  // The reasons for a pending task that were reported already, or only mean that other jobs go first.
  std::set<std::string> reasons_{"", "None", "Resources", "Priority", "JobArrayTaskLimit"};
  std::map<std::string, platform::Instant> overdue_;
  Seconds period_ = quickest_poll;
  bool answering_ = true;
  bool cancelling_ = false;
};

}  // namespace

void run_on_slurm(SweepState& sweep, const Gres& gres, const Options& options) {
  SlurmSweep(sweep, gres, options).run();
}

}  // namespace gpudibs::sweeps
