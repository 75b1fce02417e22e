#include "gpudibs/sweep.hpp"

#include <algorithm>

#include "background/sweep_job.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "jobs/log_pipe.hpp"
#include "platform/path.hpp"
#include "sweep/report.hpp"

namespace gpudibs {

// What can be refused is refused before the folder is made.
SweepReport sweep(const Request& request, const JobList& jobs, const Sweep& settings,
                  const Options& options) {
  sweeps::check_sweep(request, jobs, settings);
  const std::string folder = settings.out.value_or(jobs.default_folder());
  sweeps::Feed feed = sweeps::make_feed(request, folder, settings, options);
  return background::run_in_foreground(
      sweeps::open_sweep(folder, jobs, platform::real_path(".").value_or(""), request.count), request,
      std::move(feed), settings, options);
}

SweepReport results(const std::optional<std::string>& folder) {
  const auto found = sweeps::Folder::open(folder ? *folder : sweeps::newest_sweep());
  const bool is_in_use = found.is_locked();
  SweepReport report = sweeps::read_report(found);
  report.stopped = !is_in_use && report.count(JobState::waiting) + report.count(JobState::interrupted) > 0;
  return report;
}

std::vector<std::string> log_tail(const SweepReport& report, std::size_t index, std::size_t lines) {
  const auto log =
      platform::File::open(report.folder + "/logs/" + report.jobs.at(index).log, platform::File::Mode::read);
  const std::string end = jobs::end_of_file(log, 16_KiB);
  std::vector<std::string> tail;
  for (const std::string_view line : text::words(end, "\n")) {
    // Of a progress bar, only its last state.
    if (const auto states = text::words(line, "\r"); !states.empty())
      tail.push_back(text::printable(text::plain_text(states.back())));
  }
  tail.erase(tail.begin(), tail.end() - static_cast<long>(std::min(lines, tail.size())));
  return tail;
}

}  // namespace gpudibs
