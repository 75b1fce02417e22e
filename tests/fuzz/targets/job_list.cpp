// Job files, axes and placeholders.

#include "base/strings.hpp"
#include "gpudibs/sweep.hpp"
#include "target.hpp"

namespace gpudibs {
namespace {

void visit_ends(const JobList& jobs) {
  for (const std::size_t index : {std::size_t{0}, jobs.size() - 1}) {
    require(!jobs.command(index).empty());
    require(jobs.label(index).find('\x1B') == std::string::npos);
    std::ignore = jobs.command_line(index);
  }
}

}  // namespace

/// As a grid, the first line is an axis, and the rest an argument.
void fuzz(std::string_view input) {
  unless_refused([&] { visit_ends(JobList::from_lines(input)); });
  const GridAxis axis = parse_axis(text::take_until(input, '\n'));
  visit_ends(JobList::from_grid({axis}, {"echo", std::string(input)}));
}

}  // namespace gpudibs
