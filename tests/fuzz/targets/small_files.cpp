// A sweep's rows, a job's result, a background job's file, the site file and the usage log.

#include "base/strings.hpp"
#include "claims/usage/entry.hpp"
#include "json/read_result.hpp"
#include "json/read_site.hpp"
#include "json/stored.hpp"
#include "sweep/rows.hpp"
#include "target.hpp"

void gpudibs::fuzz(std::string_view input) {
  unless_refused([&] {
    const std::vector<GridAxis> columns = sweeps::read_columns(input, {"lr"});
    sweeps::review_rows(columns, {"lr"});
    for (const GridAxis& column : columns) require(column.values.size() == columns.front().values.size());
  });
  unless_refused([&] { json::read_result(input); });
  unless_refused([&] { json::read_site(input); });
  unless_refused([&] {
    std::string_view spec = input;
    const std::string_view progress = text::take_until(spec, '\n');
    json::read_job(progress, spec);
  });
  unless_refused([&] {
    const JobList list(json::read_list(input));
    if (list.size() > 0) std::ignore = list.name(list.size() - 1);
  });
  claims::UsageEntry entry;
  if (claims::parse_usage_line(text::trim(input), entry))
    require(claims::parse_usage_line(claims::to_usage_line(entry).substr(1), entry));
}
