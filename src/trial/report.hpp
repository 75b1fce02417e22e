#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "platform/contained.hpp"

// What import_trial.py reports of an import.
namespace gpudibs::trial {

struct Frame {
  std::string file;
  int line = 0;
  std::string function{};
};

/// Why an import failed.
struct Failure {
  /// The root cause, as printable text: an exception's class and message, or how the process ended.
  std::string message{};
  std::string wrapper{};  ///< the exception that was raised because of the root cause, if it adds anything
  std::string step{};     ///< the statement that failed, if the import itself succeeded
  std::string source{};   ///< the line that raised the root cause, and the line before it
  std::vector<Frame> frames{};  ///< innermost first
  std::string missing_module{};
  /// For an ImportError or AttributeError: the file of the module that lacks a name, or that did not load.
  std::string lacking_file{};
  std::vector<std::string> used_files{};  ///< the files that define the names in the line that failed
  bool is_exception = false;              ///< false for a crash, an exit or a hang
  bool is_hang = false;
  bool is_systems = false;  ///< an OSError or a MemoryError, which another release is unlikely to mend

  [[nodiscard]] std::string all_text() const { return message + ' ' + wrapper; }
};

struct Result {
  /// Why nothing was imported after all, as when Python could not be started.
  std::optional<std::string> not_started{};
  std::optional<Failure> failure{};
  std::set<std::string> libraries{};  ///< the real paths of the shared libraries that were loaded
  std::set<std::string> modules{};    ///< the files of the top-level modules that were imported

  [[nodiscard]] bool succeeded() const { return !not_started && !failure; }
};

/// `limit` is the time that the import was allowed.
Result read_result(const platform::Ending& ending, Seconds limit);

/// Whether a failure says that there is no GPU, or no driver.
bool wants_gpu(const Failure& failure);

}  // namespace gpudibs::trial
