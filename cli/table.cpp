#include <algorithm>
#include <array>

#include "base/transformed.hpp"
#include "commands.hpp"

namespace gpudibs::cli {

std::vector<Task> tasks() {
  return {
      {"See the GPUs", {&status_command, &pressure_command, &usage_command}},
      {"Run a job", {&run_command, &pick_command}},
      {"Run jobs in the background",
       {&submit_command, &jobs_command, &logs_command, &wait_command, &cancel_command}},
      {"Run a list or grid of jobs", {&sweep_command, &results_command}},
      {"Keep GPUs for a while", {&hold_command, &extend_command, &release_command}},
      {"Find out what is wrong", {&doctor_command, &check_command, &snapshot_command}},
      {"Build with CUDA", {&build_plan_command, &features_command}},
      {"Get help", {&help_command, &completions_command}},
  };
}

std::vector<const Subcommand*> listed_commands() {
  std::vector<const Subcommand*> listed;
  for (const Task& task : tasks()) listed.insert(listed.end(), task.commands.begin(), task.commands.end());
  return listed;
}

std::vector<const Subcommand*> hidden_commands() {
  return {&manual_command, &cuda_order_command, &supervise_command, &compile_kernels_command};
}

std::vector<Option> request_flags() {
  return transformed(request_options(), [](const RequestOption& option) {
    return Option{option.name, option.placeholder, option.help, option.letter};
  });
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
