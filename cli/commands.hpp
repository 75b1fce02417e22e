#pragma once

#include "command.hpp"

// Each is defined in the file of its name, or in background.cpp, and listed in table.cpp.
namespace gpudibs::cli {

extern const Command status_command;
extern const Command pick_command;
extern const Command run_command;
extern const Command submit_command;
extern const Command jobs_command;
extern const Command logs_command;
extern const Command cancel_command;
extern const Command wait_command;
extern const Command hold_command;
extern const Command extend_command;
extern const Command release_command;
extern const Command sweep_command;
extern const Command results_command;
extern const Command usage_command;
extern const Command pressure_command;
extern const Command features_command;
extern const Command build_plan_command;
extern const Command check_command;
extern const Command doctor_command;
extern const Command snapshot_command;
extern const Command help_command;
extern const Command completions_command;
extern const Command manual_command;
extern const Command cuda_order_command;
extern const Command supervise_command;

}  // namespace gpudibs::cli
