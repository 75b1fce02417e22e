#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "gpudibs/units.hpp"

namespace gpudibs::sweeps {

/// Chooses how much GPU memory each job claims under `--mem auto`. An absent size means a whole GPU.
class AutoMemory {
 public:
  /// `whole` is the memory of the largest GPU that the sweep can use.
  explicit AutoMemory(Bytes whole) : whole_(whole) {}

  /// The size for job `index`. `peak` is the most that any job has used; absent until one has finished.
  [[nodiscard]] std::optional<Bytes> size_for(std::size_t index, std::optional<Bytes> peak) const;

  void note_start(std::size_t index, std::optional<Bytes> size);

  /// Doubles the job's size for its next attempt. Returns false if it already had a whole GPU.
  bool give_more(std::size_t index);
  void forget(std::size_t index);

 private:
  Bytes whole_;
  std::map<std::size_t, Bytes> given_;
  std::map<std::size_t, Bytes> least_;
};

}  // namespace gpudibs::sweeps
