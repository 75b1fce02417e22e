#include "gpudibs/sweep.hpp"

#include "background/sweep_job.hpp"
#include "base/transformed.hpp"
#include "sweep/report.hpp"

namespace gpudibs {

// The checks come first, so that a sweep that is refused leaves no folder behind.
SweepReport sweep(const Request& request, const JobList& jobs, const Sweep& settings,
                  const Options& options) {
  sweeps::check_sweep(request, jobs, settings);
  const std::string folder = settings.out.value_or(jobs.default_folder());
  sweeps::Feed feed = sweeps::make_feed(request, jobs, folder, settings, options);
  return background::run_in_foreground(sweeps::open_new_sweep(folder, request, jobs, settings, options),
                                       request, std::move(feed), settings, options);
}

SweepReport results(const std::optional<std::string>& folder) {
  const auto found = sweeps::Folder::open(folder ? *folder : sweeps::newest_sweep());
  const bool is_in_use = found.is_locked();
  SweepReport report = sweeps::read_report(found);
  report.stopped = !is_in_use && report.count(JobState::waiting) + report.count(JobState::interrupted) > 0;
  return report;
}

SweepReport results_of_all(const std::vector<std::string>& folders) {
  return folders.size() > 1 ? sweeps::merge_reports(transformed(folders, results))
                            : results(folders.empty() ? std::nullopt : std::optional(folders.front()));
}

}  // namespace gpudibs
