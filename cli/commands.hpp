#pragma once

#include "command.hpp"

// The commands of `gpudibs`. To appear, a command must also be listed in table.cpp.
namespace gpudibs::cli {

extern const Subcommand status_command;
extern const Subcommand pick_command;
extern const Subcommand run_command;
extern const Subcommand submit_command;
extern const Subcommand jobs_command;
extern const Subcommand logs_command;
extern const Subcommand cancel_command;
extern const Subcommand wait_command;
extern const Subcommand hold_command;
extern const Subcommand extend_command;
extern const Subcommand release_command;
extern const Subcommand sweep_command;
extern const Subcommand results_command;
extern const Subcommand usage_command;
extern const Subcommand pressure_command;
extern const Subcommand features_command;
extern const Subcommand build_plan_command;
extern const Subcommand check_command;
extern const Subcommand doctor_command;
extern const Subcommand snapshot_command;
extern const Subcommand help_command;
extern const Subcommand completions_command;
extern const Subcommand manual_command;
extern const Subcommand compile_kernels_command;
extern const Subcommand cuda_order_command;
extern const Subcommand supervise_command;

}  // namespace gpudibs::cli
