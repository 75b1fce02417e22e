#pragma once

#include <string>

#include "model/driver_reading.hpp"

// The messages between a process and its reader of the driver. Both are of one release.
namespace gpudibs::json {

std::string write_question(const DriverQuestion& question);
DriverQuestion read_question(const std::string& message);

std::string write_answer(const DriverAnswer& answer);
DriverAnswer read_answer(const std::string& message);

}  // namespace gpudibs::json
