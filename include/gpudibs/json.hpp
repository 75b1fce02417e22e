#pragma once

#include <string>

#include "gpudibs/background.hpp"
#include "gpudibs/build.hpp"
#include "gpudibs/check.hpp"
#include "gpudibs/claim.hpp"
#include "gpudibs/decision.hpp"
#include "gpudibs/doctor.hpp"
#include "gpudibs/features.hpp"
#include "gpudibs/machine.hpp"
#include "gpudibs/pressure.hpp"
#include "gpudibs/status.hpp"
#include "gpudibs/sweep.hpp"
#include "gpudibs/usage.hpp"

// What the command prints under --json. A negative `indent` gives one line.
namespace gpudibs {

/// The JSON that `gpudibs snapshot` prints, which `parse_machine` reads back. It has no user or process
/// names.
std::string to_json(const Machine& machine, int indent = 2);
std::string to_json(const Decision& decision, int indent = 2);
std::string to_json(const Status& status, int indent = 2);
std::string to_json(const std::vector<HostStatus>& hosts, int indent = 2);
std::string to_json(const Usage& usage, int indent = 2);
std::string to_json(const Hold& hold, int indent = 2);
std::string to_json(const BuildPlan& plan, int indent = 2);
std::string to_json(const std::vector<CheckReport>& reports, int indent = 2);
std::string to_json(const std::vector<Finding>& findings, int indent = 2);
std::string to_json(const PressureReport& report, int indent = 2);
std::string to_json(const std::vector<Feature>& features, int indent = 2);
std::string to_json(const std::vector<Job>& jobs, int indent = 2);
std::string to_json(const Job& job, int indent = 2);
std::string to_json(const Means& means, int indent = 2);

/// A sweep's report as JSON, with each job on a line of its own.
std::string to_json(const SweepReport& report, const JobList& jobs);
std::string to_json(const SweepReport& report);

}  // namespace gpudibs
