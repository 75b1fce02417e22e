#pragma once

#include <cstddef>
#include <string>

#include "gpudibs/status.hpp"

namespace gpudibs::cli {

/// The status for people, in at most `width` columns (or 80, if that is less).
std::string status_table(const Status& status, std::size_t width);

/// A row for each GPU of several machines, and one for a machine that did not answer.
std::string hosts_table(const std::vector<HostStatus>& hosts, std::size_t width);

}  // namespace gpudibs::cli
