#pragma once

#include <optional>
#include <string>

#include "platform/own_helper.hpp"

namespace gpudibs::platform {

/// How a Contained program ended.
struct Ending {
  std::optional<int> status{};  ///< the exit status, or 128 plus the signal; absent if its time ran out
  std::string report{};         ///< what the program wrote to descriptor 3
  std::string output{};         ///< the end of its standard output and standard error
};

/// A running program that is not trusted to behave. It has no input and no terminal, and leaves no core dump.
/// When it ends, when its time runs out, or when this object or this process goes away, every process that it
/// started is killed. When its time runs out it first gets SIGABRT, so that it can report where it was.
class Contained {
 public:
  /// Starts a program, given by its path, in `folder`. Throws Error.
  Contained(const Command& command, const Environment& changes, const std::string& folder, Seconds limit);
  Contained(const Contained&) = delete;
  Contained& operator=(const Contained&) = delete;
  ~Contained();

  /// A file that becomes readable when the program has ended.
  [[nodiscard]] const File& watch() const { return warden_.channel; }

  /// Blocks until the program has ended.
  [[nodiscard]] Ending ending() const;

 private:
  Helper warden_;  // the process that watches the program, and adopts its orphans
};

/// The operand of `gpudibs supervise` that asks for a warden. Raise its number with any change to the
/// messages.
inline constexpr const char* warden_operand = "warden-1";

/// The main function of the process that watches a Contained program.
void serve_as_warden();

}  // namespace gpudibs::platform
