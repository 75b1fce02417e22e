#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "gpudibs/units.hpp"

namespace gpudibs::sweeps {

/// The sizes of `--mem auto`. Nothing stands for a whole GPU.
class AutoMemory {
 public:
  /// `whole` is the memory of the largest GPU that the sweep can use.
  explicit AutoMemory(Bytes whole) : whole_(whole) {}

  /// `peak` is the largest so far, once a job has finished.
  [[nodiscard]] std::optional<Bytes> size_for(std::size_t index, std::optional<Bytes> peak) const;

  void note_start(std::size_t index, std::optional<Bytes> size);

  /// Doubles the size that the job last had. Returns false if that was a whole GPU.
  bool give_more(std::size_t index);
  void forget(std::size_t index);

 private:
  Bytes whole_;
  std::map<std::size_t, Bytes> given_;
  std::map<std::size_t, Bytes> least_;
};

}  // namespace gpudibs::sweeps
