#include "jobs/sweep/auto_memory.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"

namespace gpudibs::jobs {

bool says_out_of_memory(std::string_view output) {
  constexpr auto messages = std::to_array<std::string_view>(
      {"cuda out of memory", "cuda error: out of memory", "cuda_error_out_of_memory",
       "cudaerrormemoryallocation", "hip out of memory", "resource_exhausted: out of memory",
       "oom when allocating", "out of memory allocating", "_status_alloc_failed"});
  const std::string lower = text::lower(output);
  return std::ranges::any_of(messages,
                             [&](std::string_view message) { return text::contains(lower, message); });
}

std::optional<Bytes> AutoMemory::size_for(std::size_t index, std::optional<Bytes> peak) const {
  if (!peak) return std::nullopt;
  const auto least = least_.find(index);
  const Bytes size = std::max(*peak + (*peak / 4), least == least_.end() ? 1_MiB : least->second);
  // Not all of even an idle GPU is free.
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

}  // namespace gpudibs::jobs
