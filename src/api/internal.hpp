#pragma once

// What the command and the Python bindings use of the library besides its public headers. They are built with
// it, so none of this is promised to anyone else.

#include "api/claim_maker.hpp"
#include "background/supervise.hpp"
#include "claims/queue/waiter.hpp"
#include "model/decision.hpp"
#include "model/outcome.hpp"
#include "model/request_options.hpp"
#include "policy/shared_state.hpp"
#include "sweep/table.hpp"
