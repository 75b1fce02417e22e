// A sweep as Slurm job arrays. The journal names each task before it is sent, and each array has a name of
// its own, so a client that is killed at any moment can find its tasks again.

#include <algorithm>
#include <map>
#include <set>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "jobs/slurm/array.hpp"
#include "jobs/slurm/commands.hpp"
#include "jobs/sweep/schedulers.hpp"
#include "platform/child.hpp"
#include "platform/wait.hpp"

namespace gpudibs::jobs {
namespace {

using slurm::Answer;

constexpr std::size_t most_outstanding = 4000;  // well below the usual MaxJobCount
constexpr Seconds quickest_poll{2};             // the controller serves a whole site
constexpr Seconds slowest_poll{30};
constexpr Seconds file_lag{70};  // NFS caches a listing for up to a minute
constexpr Seconds cancel_timeout{60};

class SlurmSweep {
 public:
  SlurmSweep(SweepState& sweep, std::string gres, const Options& options)
      : sweep_(sweep), gres_(std::move(gres)), options_(options) {}

  void run() {
    while (sweep_.stop_signal() == 0) {
      sweep_.poll_orphans();
      if (tasks().empty() || note_answer(poll())) {
        sweep_.finish_resuming();
        while (sweep_.stop_signal() == 0 && submit()) period_ = quickest_poll;
        if (sweep_.open_entries().empty() && !sweep_.next()) return;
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
    while (platform::Clock::now() < end && (cancelling_ || sweep_.stop_signal() == 0)) {
      sweep_.show_progress(running_.size() + sweep_.orphans());
      if (options_.on_tick) options_.on_tick();
      platform::wait_for_any({}, std::min(end, platform::after(platform::Deadline::tick_period)));
    }
  }

  [[nodiscard]] std::vector<JournalEntry> tasks() const {
    std::vector<JournalEntry> submitted;
    for (const auto& [index, entry] : sweep_.open_entries()) {
      if (entry.event == Event::submit) submitted.push_back(entry);
    }
    return submitted;
  }

  [[nodiscard]] std::vector<std::string> arrays() const {
    std::set<std::string> names;
    for (const JournalEntry& task : tasks()) names.insert(task.where.substr(0, task.where.find('/')));
    return {names.begin(), names.end()};
  }

  /// False if the controller does not answer.
  bool poll() {
    if (tasks().empty()) return true;
    std::map<std::string, std::vector<std::string>> by_clusters;
    for (const std::string& array : arrays()) by_clusters[slurm::clusters_of(sweep_, array)].push_back(array);
    std::map<std::string, std::string> states;
    for (const auto& [clusters, names] : by_clusters) {
      auto listed = slurm::task_states(text::join(names, ","), clusters, options_);
      if (!listed) return false;
      states.merge(*listed);
    }
    for (const JournalEntry& task : tasks()) {
      const std::string& state = states[task.where];
      const bool awaited = unsent_ && task.where.starts_with(unsent_->array) && !cancelling_;
      if (state == "RUNNING") note_running(task);
      if (state == "PENDING") running_.erase(task.where);  // it may have been requeued
      if (slurm::has_ended(state) || (state.empty() && !awaited)) record_end(task, state);
    }
    return true;
  }

  void note_running(const JournalEntry& task) {
    if (running_.contains(task.where)) return;
    const slurm::TaskFiles files = slurm::read_task(sweep_, task.where);
    if (!files.started) return;
    running_.insert(task.where);
    sweep_.notify(text::format("job {} started on GPU {}: {}", task.number, files.gpus, task.text), false);
  }

  /// `state` is empty if Slurm does not know the task: it has forgotten it, or never got it.
  void record_end(JournalEntry task, const std::string& state) {
    const slurm::TaskFiles files = slurm::read_task(sweep_, task.where);
    const bool ended_normally = state.empty() || state == "COMPLETED" || state == "FAILED";
    const bool begun = !slurm::forbid_task(sweep_, task.where);
    if (ended_normally && begun && !files.status && !cancelling_ && (!state.empty() || !files.started)) {
      if (platform::Clock::now() < overdue_.try_emplace(task.where, platform::after(file_lag)).first->second)
        return;
    }
    running_.erase(task.where);
    overdue_.erase(task.where);
    task.event = ended_normally && files.status == 0 ? Event::done : Event::failed;
    if (cancelling_ && (!ended_normally || !files.status)) task.event = Event::interrupted;
    task.text = ended_normally ? "" : "Slurm says " + state;
    if (ended_normally && !files.status)
      task.text = begun || state.empty() ? "Slurm no longer has it, and it left no result"
                                         : "it left no trace: do the nodes see the sweep's folder?";
    task.ended = files.ended.value_or(std::chrono::system_clock::now());
    task.started = files.started.value_or(task.ended);
    task.status = files.status;
    task.where = files.gpus;
    sweep_.record(task);
    period_ = std::max(quickest_poll, period_ / 2);
  }

  /// Journals the next array, if there is room for one.
  void prepare() {
    const std::size_t outstanding = sweep_.open_entries().size();
    // An array's throttle knows nothing of other arrays, so under --jobs they go one at a time.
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
    for (auto index = sweep_.next(); index && jobs.size() < array_limit_; index = sweep_.next()) {
      JournalEntry& entry = jobs.emplace_back(sweep_.entry_for(*index, Event::submit));
      entry.where = text::format("{}/{}", array, jobs.size() - 1);
      sweep_.record(entry);
    }
    unsent_ = {array, slurm::write_script(sweep_, array, jobs), jobs.size()};
    slurm::note_clusters(sweep_, array, clusters_);
  }

  [[nodiscard]] Answer send(const Unsent& unsent) const {
    const Sweep& settings = sweep_.settings();
    std::vector<std::string> command{"sbatch", "--parsable", "--nodes=1", "--gres=" + gres_,
                                     "--output=/dev/null"};
    // Running a job twice is safe only if its owner says so.
    if (!slurm::is_requeue_set()) command.emplace_back("--no-requeue");
    command.insert(command.end(), settings.sbatch_args.begin(), settings.sbatch_args.end());
    command.insert(command.end(), {"--job-name=" + unsent.array,
                                   text::format("--array=0-{}{}", unsent.size - 1,
                                                settings.jobs ? text::format("%{}", *settings.jobs) : ""),
                                   unsent.script});
    // If we are killed now, sbatch keeps the folder locked until it is done.
    const platform::File inherited = platform::inheritable_copy(sweep_.lock());
    return slurm::call(command, options_);
  }

  /// True if an array was sent. After a silence the same one is sent again, which does no harm if it did
  /// arrive.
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
      std::string_view cluster = words.empty() ? "" : words.back();  // of `ID;CLUSTER`, or `ID`
      const std::string_view id = text::take_until(cluster, ';');
      if (!cluster.empty()) slurm::note_clusters(sweep_, unsent.array, std::string(cluster));
      sweep_.notify(text::format("sent {} to Slurm as array {}{}{}", text::count_of(unsent.size, "job"), id,
                                 cluster.empty() ? "" : " on ", cluster),
                    true);
      return true;
    }
    withdraw(unsent.array);
    const std::size_t outstanding = sweep_.open_entries().size();
    if (answer.kind == Answer::Kind::refused || (outstanding == 0 && unsent.size == 1))
      throw InputError("Slurm refuses the jobs: " + answer.text);
    // The user may have only so many jobs: send fewer at a time, or wait for half of ours to end.
    if (outstanding == 0) array_limit_ = unsent.size / 2;
    resume_at_ = outstanding / 2;
    return false;
  }

  void withdraw(const std::string& array) {
    for (JournalEntry task : tasks()) {
      if (!task.where.starts_with(array) || !slurm::forbid_task(sweep_, task.where)) continue;
      task.event = Event::interrupted;
      task.where.clear();
      task.text = "Slurm did not take it";
      sweep_.record(task);
    }
  }

  /// Tasks whose end we don't see stay open in the journal, for the next run to find.
  void cancel() {
    cancelling_ = true;
    period_ = quickest_poll;
    if (!tasks().empty()) sweep_.notify("cancelling " + text::count_of(tasks().size(), "job"), true);
    for (const std::string& array : arrays()) {
      if (!note_answer(slurm::cancel_array(array, slurm::clusters_of(sweep_, array), options_))) return;
    }
    const platform::Instant end = platform::after(cancel_timeout);
    while (poll() && !tasks().empty() && platform::Clock::now() < end) sleep_until_next_poll();
  }

  SweepState& sweep_;
  std::string gres_;
  const Options& options_;
  std::string clusters_ = slurm::requested_clusters(sweep_.settings().sbatch_args);
  std::optional<std::size_t> array_limit_;
  std::size_t resume_at_ = most_outstanding;
  std::optional<Unsent> unsent_;
  std::set<std::string> running_;
  std::map<std::string, platform::Instant> overdue_;
  Seconds period_ = quickest_poll;
  bool answering_ = true;
  bool cancelling_ = false;
};

}  // namespace

void run_on_slurm(SweepState& sweep, const std::string& gres, const Options& options) {
  SlurmSweep(sweep, gres, options).run();
}

}  // namespace gpudibs::jobs
