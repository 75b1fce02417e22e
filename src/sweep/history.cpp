#include "sweep/history.hpp"

#include <algorithm>
#include <numeric>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "model/job_table.hpp"
#include "platform/path.hpp"

namespace gpudibs::sweeps {
namespace {

std::string identity_of(const std::string& directory) {
  const auto [device, inode] = platform::file_info(directory).value_or(platform::FileInfo()).identity;
  return text::format("{}:{}", device, inode);
}

bool is_same_place(const Place& known, const Place& here) {
  if (known.gpus != here.gpus) return false;
  return known.directory == here.directory || known.relative == here.relative ||
         (known.identity == here.identity && !platform::exists(known.directory));
}

/// Whether each job that succeeded had a number of GPUs within `gpus`. A journal of version 1 stores no
/// working folder or GPU count, so this is the only check that it was run with the same settings.
bool was_run_with(const History& history, Count gpus) {
  return std::ranges::none_of(history.jobs, [&](const auto& job) {
    const std::optional<JournalEntry>& latest = job.second.latest;
    const auto count =
        latest && latest->is_done() ? std::ranges::count(latest->outcome.gpus, ',') + 1 : gpus.least;
    return count < gpus.least || count > gpus.most;
  });
}

}  // namespace

JournalEntry cancellation(std::uint64_t key, const std::string& list, std::size_t number) {
  return {.key = key,
          .list = list,
          .number = number,
          .outcome = {.ending = Ending::cancelled, .ended = std::chrono::system_clock::now()}};
}

bool is_cancellation(const JournalEntry& entry) {
  return entry.event == Event::end && entry.name.empty();
}

bool History::add(JournalEntry entry) {
  if (entry.event == Event::open) {
    if (!entry.place) return false;
    std::erase_if(places, [&](const Place& place) { return place.salt == entry.place->salt; });
    places.push_back(*entry.place);
    for (auto& [key, job] : jobs) job = {std::move(job.latest), job.generation};
    opened = std::move(entry);
    return true;
  }
  Job& job = jobs[entry.key];
  const bool is_done = job.latest && job.latest->is_done();
  if (entry.event == Event::again) {
    if (is_done) replaced.push_back(std::move(*job.latest));
    job = {.generation = job.generation + 1, .cancelled = job.cancelled};
    return true;
  }
  if (is_done || (job.latest && job.latest->event == entry.event && job.latest->outcome == entry.outcome &&
                  job.latest->task == entry.task))
    return false;
  job.cancelled =
      job.cancelled || (entry.event == Event::end && state_of(entry.outcome) == JobState::cancelled);
  if (is_cancellation(entry)) return false;
  if (entry.event == Event::end && state_of(entry.outcome) == JobState::failed) ++job.failures;
  if (job.latest && entry.label.empty()) entry.label = job.latest->label;
  job.latest = std::move(entry);
  return true;
}

void History::read(const Journal& journal, const std::function<void(const JournalEntry&)>& on_end) {
  offset = journal.read_from(offset, [&](const JournalEntry& entry) {
    if (add(entry) && entry.event == Event::end && on_end) on_end(entry);
  });
}

const History::Job& History::of(std::uint64_t key) const {
  static const Job unknown;
  const auto found = jobs.find(key);
  return found == jobs.end() ? unknown : found->second;
}

std::uint64_t key_of_command(const JobList& jobs, std::size_t index, const std::string& salt) {
  std::vector<std::string> words = jobs.command(index);
  if (!jobs.table().lines.empty()) words.front() = "/bin/sh";  // stored keys use this name for any shell
  return text::hash(salt + text::join(words, {"\0", 1}));
}

std::vector<std::uint64_t> keys_of(const JobList& jobs, const std::string& salt) {
  std::vector<std::uint64_t> keys(jobs.size());
  for (std::size_t index = 0; index < keys.size(); ++index) keys[index] = key_of_command(jobs, index, salt);
  // Each repeat of a command gets its own key, from how many came before it.
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {}, [&](std::uint32_t index) { return std::pair(keys[index], index); });
  std::optional<std::uint64_t> previous;
  std::size_t repeat = 0;
  for (const std::uint32_t index : order) {
    repeat = std::exchange(previous, keys[index]) == keys[index] ? repeat + 1 : 0;
    if (repeat > 0) keys[index] = text::hash(text::format("{:016x} {}", keys[index], repeat));
  }
  return keys;
}

Place find_place(const History& history, const Folder& folder, const std::string& directory, Count gpus) {
  Place here{.directory = directory,
             .relative = std::filesystem::path(directory).lexically_relative(folder.path()).string(),
             .identity = identity_of(directory),
             .gpus = text::format("{}-{}", gpus.least, gpus.most)};
  const auto known =
      std::ranges::find_if(history.places, [&](const Place& place) { return is_same_place(place, here); });
  if (known != history.places.end()) {
    here.salt = known->salt;
  } else if (std::ranges::count(history.places, "", &Place::salt) > 0 || !was_run_with(history, gpus)) {
    here.salt = random_id();
  }
  return here;
}

std::optional<std::string> locate(const Place& place, const Folder& folder) {
  std::optional<std::string> beside = platform::real_path(folder.path("/" + place.relative));
  // Prefer the relative path if the sweep's folder was inside the working folder: after the project is
  // copied, that path leads to the copy.
  const bool was_inside = place.relative.find_first_not_of("./") == std::string::npos;
  if (beside && (was_inside || identity_of(*beside) == place.identity)) return beside;
  if (platform::is_directory(place.directory)) return place.directory;
  return identity_of(".") == place.identity ? platform::real_path(".") : beside;
}

}  // namespace gpudibs::sweeps
