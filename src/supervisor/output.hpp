#pragma once

#include <string>
#include <string_view>

// What the end of a failed job's output says.
namespace gpudibs::supervisor {

struct LastWords {
  std::string exception{};  ///< the last line of the traceback that ended it, printable; or empty
  bool out_of_gpu_memory = false;
  std::string ending{};  ///< the output from that traceback on, or else its last lines
};

/// An error that the job survived, earlier in its output, does not count.
LastWords read_last_words(std::string_view output);

}  // namespace gpudibs::supervisor
