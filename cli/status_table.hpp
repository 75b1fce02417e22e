#pragma once

#include <cstddef>
#include <string>

#include "gpudibs/status.hpp"

namespace gpudibs::cli {

/// The text of `gpudibs status`, fitted to `width` columns. The table of GPUs gets at least 80.
std::string status_table(const Status& status, std::size_t width);

/// One table of several hosts, with a row for each GPU, and one for each host that did not answer.
std::string hosts_table(const std::vector<HostStatus>& hosts, std::size_t width);

/// The tables of claims and of the queue, each after an empty line. An empty table is left out.
std::string claims_table(const Status& status, std::size_t width);

/// A table of each GPU's processes, the largest first.
std::string processes_table(const Status& status, std::size_t width);

}  // namespace gpudibs::cli
