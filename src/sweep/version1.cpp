#include "sweep/version1.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "model/job_table.hpp"
#include "model/names.hpp"

namespace gpudibs::sweeps {
namespace {

Time from_milliseconds(std::string_view word) {
  return Time(std::chrono::milliseconds(
      std::min(text::to_integer<std::uint64_t>(word).value_or(0), std::uint64_t{4'000'000'000'000})));
}

std::string attempt_path(const Folder& folder, std::uint64_t key) {
  return folder.path(text::format("/running/{:016x}", key));
}

}  // namespace

std::optional<JournalEntry> parse_entry_of_version_1(std::string_view line) {
  const std::vector<std::string_view> field = text::split(line, '\t');
  JournalEntry entry{.key = text::to_integer<std::uint64_t>(field.at(2), 16).value_or(0),
                     .number = text::to_integer<std::size_t>(field.at(3)).value_or(0),
                     .outcome = {.started = from_milliseconds(field.at(4)),
                                 .ended = from_milliseconds(field.at(5)),
                                 .gpus = text::printable(field.at(8)),
                                 .peak = text::to_integer<Bytes>(field.at(7)),
                                 .status = text::to_integer(field.at(6))}};
  entry.name = job_name(entry.number, entry.key);
  if (field[1] == "start" || field[1] == "submit") {
    entry.event = names_of<Event>.parse(field[1]);
    entry.label = text::printable(field.at(9));
    if (entry.event == Event::submit) entry.task = std::exchange(entry.outcome.gpus, "");
    return entry;
  }
  const std::optional<JobState> state = names_of<JobState>.find(field[1]);
  if (!state) return std::nullopt;
  entry.outcome.ending = ending_for(*state, entry.outcome.status);
  entry.outcome.detail = text::printable(field.at(9));
  return entry;
}

std::vector<JournalEntry> ends_of_version_1_jobs(const Folder& folder, const History& history) {
  std::vector<JournalEntry> ends;
  for (const auto& [key, job] : history.jobs) {
    if (!job.latest || job.latest->event != Event::start) continue;
    // If a full disk kept the `end` entry out of the journal, the entry is in the attempt's own file.
    const std::string content = platform::read_file(attempt_path(folder, key)).value_or("");
    const std::optional<JournalEntry> kept = parse_entry(content.substr(0, content.find('\n')));
    if (kept && kept->outcome.started == job.latest->outcome.started) {
      ends.push_back(*kept);
      continue;
    }
    JournalEntry& end = ends.emplace_back(*job.latest);
    end.event = Event::end;
    end.outcome.ending = Ending::lost;
    end.outcome.detail = "its result was lost with the process that watched it";
  }
  return ends;
}

JobList list_from_label(const std::string& label) {
  JobTable table{.size = 1};
  for (std::string_view word : text::words(label)) {
    const std::string name(text::contains(word, "=") ? text::take_until(word, '=') : "");
    if (!is_axis_name(name)) {
      table = {};
      break;
    }
    table.parameters.push_back({.axis = {name, {std::string(word)}}, .varies = true});
  }
  if (table.parameters.empty()) {
    table = {};
    table.add_line(label);
  }
  return JobList(std::move(table));
}

void upgrade_folder(const Folder& folder, Journal& journal, const History& history) {
  const std::vector<JournalEntry> ends = ends_of_version_1_jobs(folder, history);
  if (journal.version() == 1) {
    std::error_code no_table;
    std::filesystem::rename(folder.path("/results.csv"), folder.path("/results-v1.csv"), no_table);
    journal.raise_version();
  }
  journal.append(ends);
  for (const JournalEntry& end : ends) platform::remove_file(attempt_path(folder, end.key));
}

}  // namespace gpudibs::sweeps
