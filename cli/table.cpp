#include <array>

#include "commands.hpp"

namespace gpudibs::cli {

std::span<const Command* const> commands() {
  static constexpr std::array table{
      &status_command,     &pick_command,        &run_command,      &hold_command,
      &release_command,    &sweep_command,       &pressure_command, &features_command,
      &build_plan_command, &check_command,       &doctor_command,   &snapshot_command,
      &help_command,       &completions_command, &manual_command,   &cuda_order_command,
  };
  return table;
}

std::span<const Option> request_options() {
  static constexpr std::array options{
      Option{"count", "N", "how many GPUs: N, MIN-MAX or all (default 1)", 'n'},
      Option{"by", "memory|power|utilization|temperature",
             "rank by most free memory (the default), or by the lowest reading"},
      Option{"mem", "SIZE", "memory needed on each GPU: 20G, 512M or 50%"},
      Option{"per-gpu", "K", "one Kth of each GPU, so that K such jobs share it"},
      Option{"idle", "", "only GPUs that nobody is using"},
      Option{"tolerate", "SIZE", "memory in use that still counts as idle (default 1G)"},
      Option{"max-power", "W", "pass over GPUs that draw more"},
      Option{"max-utilization", "PERCENT", "pass over GPUs that are busier"},
      Option{"max-temperature", "C", "pass over GPUs that are hotter"},
      Option{"min-total", "SIZE", "pass over GPUs with less memory in all"},
      Option{"min-capability", "X.Y", "pass over GPUs of a lower compute capability"},
      Option{"name", "TEXT", "only GPUs whose name contains TEXT, in any letter case"},
      Option{"vendor", "nvidia|amd|apple", "on a machine with several vendors' GPUs, whose to use"},
      Option{"only", "LIST", "only these: indices (0,2 or 0-3), slices (0:1) or UUIDs"},
      Option{"exclude", "LIST", "not these"},
      Option{"nvlink", "", "only GPUs that NVLink joins to each other"},
      Option{"for", "PATH", "pass over GPUs on which this binary or package won't run"},
  };
  return options;
}

std::span<const Option> common_options() {
  static constexpr std::array options{
      Option{"from", "FILE",
             "use a saved machine: a snapshot, or nvidia-smi's XML, CSV or table; - is standard input"},
      Option{"demo", "", "use the built-in example machine"},
      Option{"help", "", "show help", 'h'},
      Option{"version", "", "show the version"},
  };
  return options;
}

std::vector<Option> all_options(const Command& command) {
  std::vector<Option> options(command.options.begin(), command.options.end());
  if (command.takes_request)
    options.insert(options.end(), request_options().begin(), request_options().end());
  options.insert(options.end(), common_options().begin(), common_options().end());
  return options;
}

}  // namespace gpudibs::cli
