#pragma once

#include <string>

#include "model/driver_reading.hpp"

// Messages between a process and the helper that reads the driver for it. Both run the same gpudibs version.
namespace gpudibs::json {

std::string write_question(const DriverQuestion& question);
DriverQuestion read_question(const std::string& message);

std::string write_answer(const DriverAnswer& answer);
DriverAnswer read_answer(const std::string& message);

}  // namespace gpudibs::json
