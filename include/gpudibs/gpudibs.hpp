#pragma once

// All of gpudibs. The library never prints, exits or aborts, installs no signal handler, and is safe across
// threads and after fork.

#include "gpudibs/background.hpp"
#include "gpudibs/build.hpp"
#include "gpudibs/check.hpp"
#include "gpudibs/claim.hpp"
#include "gpudibs/decision.hpp"
#include "gpudibs/doctor.hpp"
#include "gpudibs/errors.hpp"
#include "gpudibs/features.hpp"
#include "gpudibs/growing_sweep.hpp"
#include "gpudibs/json.hpp"
#include "gpudibs/machine.hpp"
#include "gpudibs/pick.hpp"
#include "gpudibs/policy.hpp"
#include "gpudibs/pressure.hpp"
#include "gpudibs/probe.hpp"
#include "gpudibs/request.hpp"
#include "gpudibs/run.hpp"
#include "gpudibs/status.hpp"
#include "gpudibs/sweep.hpp"
#include "gpudibs/terms.hpp"
#include "gpudibs/units.hpp"
#include "gpudibs/usage.hpp"
#include "gpudibs/version.hpp"
