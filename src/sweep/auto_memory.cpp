#include "sweep/auto_memory.hpp"

#include <algorithm>

namespace gpudibs::sweeps {

std::optional<Bytes> AutoMemory::size_for(std::size_t index, std::optional<Bytes> peak) const {
  if (!peak) return std::nullopt;
  const auto least = least_.find(index);
  const Bytes size = std::max(*peak + (*peak / 4), least == least_.end() ? 1_MiB : least->second);
  // Even an idle GPU is not wholly free, so a size near the whole could never be granted.
  return size < whole_ - (whole_ / 10) ? std::optional(size) : std::nullopt;
}

void AutoMemory::note_start(std::size_t index, std::optional<Bytes> size) {
  given_[index] = size.value_or(whole_);
}

bool AutoMemory::give_more(std::size_t index) {
  const auto given = given_.find(index);
  if (given == given_.end() || given->second == whole_) return false;
  least_[index] = given->second * 2;
  return true;
}

void AutoMemory::forget(std::size_t index) {
  given_.erase(index);
  least_.erase(index);
}

}  // namespace gpudibs::sweeps
