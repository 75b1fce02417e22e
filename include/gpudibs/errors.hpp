#pragma once

#include <stdexcept>

namespace gpudibs {

/// The base of all that gpudibs throws. The message names the cause and, where there is one, a next step.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad argument, variable or file.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A GPU driver is installed but does not work. A machine with no GPU is not this.
class DriverError : public Error {
 public:
  using Error::Error;
};

/// No device meets the request.
class NoDeviceError : public Error {
 public:
  using Error::Error;
};

/// A claim was not granted in time.
class WaitTimeout : public Error {
 public:
  using Error::Error;
};

}  // namespace gpudibs
