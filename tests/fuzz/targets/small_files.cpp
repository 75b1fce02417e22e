// A sweep's rows, a job's result, a background job's file, the site file and the usage log.

#include "base/strings.hpp"
#include "claims/usage/entry.hpp"
#include "jobs/sweep/rows.hpp"
#include "json/read_result.hpp"
#include "json/read_site.hpp"
#include "json/stored_job.hpp"
#include "target.hpp"

void gpudibs::fuzz(std::string_view input) {
  unless_refused([&] {
    const std::vector<GridAxis> columns = jobs::read_columns(input, {"lr"});
    for (const GridAxis& column : columns) require(column.values.size() == columns.front().values.size());
  });
  unless_refused([&] { json::read_result(input); });
  unless_refused([&] { json::read_site(input); });
  unless_refused([&] {
    StoredJob stored;
    json::read_job_line(input, stored);
  });
  claims::UsageEntry entry;
  if (claims::parse_usage_line(text::trim(input), entry))
    require(claims::parse_usage_line(claims::to_usage_line(entry).substr(1), entry));
}
