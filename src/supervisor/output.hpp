#pragma once

#include <string>
#include <string_view>

// Reading the cause of a failure from the end of a job's output.
namespace gpudibs::supervisor {

struct LastWords {
  std::string exception{};  ///< the last line of the job's final traceback, made printable; or empty
  bool out_of_gpu_memory = false;
  std::string ending{};  ///< the output from `exception` on, or else the last lines
};

/// Finds the error that ended a job. One that the job survived, earlier in its output, does not count.
LastWords read_last_words(std::string_view output);

}  // namespace gpudibs::supervisor
