#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

namespace gpudibs {

/// A fault and its remedy, for a result that reports faults instead of throwing.
struct Problem {
  std::string cause{};
  std::string remedy{};  ///< empty if there is no next step

  bool operator==(const Problem&) const = default;
};

/// A problem as text: its cause, and its remedy as a second sentence.
std::string to_string(const Problem& problem);

/// Identifies an exception's class: `system` for Error itself, and one enumerator for each subclass.
enum class ErrorKind : std::uint8_t { system, input, driver, no_device, timeout };

/// The base class of gpudibs's exceptions. It is thrown itself for a failure of the system, such as a full
/// disk. `what()` gives the cause followed by the remedy.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause, const std::string& remedy = "");

  [[nodiscard]] virtual ErrorKind kind() const { return ErrorKind::system; }

  /// What failed.
  [[nodiscard]] const std::string& cause() const { return text_->cause; }

  /// What to do about the failure; empty if there is no next step.
  [[nodiscard]] const std::string& remedy() const { return text_->remedy; }

 private:
  struct Text {
    std::string cause;
    std::string remedy;
  };
  std::shared_ptr<const Text> text_;  // shared, since copying an exception must not throw
};

/// A bad argument, variable or file.
class InputError : public Error {
 public:
  using Error::Error;
  [[nodiscard]] ErrorKind kind() const override { return ErrorKind::input; }
};

/// A GPU driver is installed but does not work. It is not thrown for a machine that has no GPU.
class DriverError : public Error {
 public:
  using Error::Error;
  [[nodiscard]] ErrorKind kind() const override { return ErrorKind::driver; }
};

/// No device meets the request.
class NoDeviceError : public Error {
 public:
  using Error::Error;
  [[nodiscard]] ErrorKind kind() const override { return ErrorKind::no_device; }
};

/// A claim was not granted in time.
class WaitTimeout : public Error {
 public:
  using Error::Error;
  [[nodiscard]] ErrorKind kind() const override { return ErrorKind::timeout; }
};

}  // namespace gpudibs
