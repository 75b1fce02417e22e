#include <algorithm>
#include <array>

#include "api/internal.hpp"
#include "commands.hpp"

namespace gpudibs::cli {

std::span<const Subcommand* const> commands() {
  static constexpr std::array table{
      &status_command,   &pick_command,        &run_command,     &submit_command,     &jobs_command,
      &logs_command,     &cancel_command,      &wait_command,    &hold_command,       &extend_command,
      &release_command,  &sweep_command,       &results_command, &usage_command,      &pressure_command,
      &features_command, &build_plan_command,  &check_command,   &doctor_command,     &snapshot_command,
      &help_command,     &completions_command, &manual_command,  &cuda_order_command, &supervise_command,
  };
  return table;
}

std::vector<Option> request_flags() {
  std::vector<Option> flags;
  for (const RequestOption& option : request_options())
    flags.push_back({option.name, option.placeholder, option.help, option.letter});
  return flags;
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

std::vector<Option> all_options(const Subcommand& command) {
  std::vector<Option> options(command.options.begin(), command.options.end());
  if (command.takes_request) std::ranges::copy(request_flags(), std::back_inserter(options));
  options.insert(options.end(), common_options().begin(), common_options().end());
  return options;
}

}  // namespace gpudibs::cli
