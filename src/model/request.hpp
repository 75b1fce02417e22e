#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/machine.hpp"
#include "gpudibs/request.hpp"
#include "model/needs.hpp"

namespace gpudibs {

/// Throws InputError if a request's options are invalid or contradictory, whatever the machine.
void validate(const Request& request);

/// The readings of each GPU that are needed to decide on a request, and no more.
Needs needs_of(const Request& request);

/// The names of the options in which a request differs from the default.
std::vector<std::string_view> given_options(const Request& request);

/// A request as text for another process: names and values in turn, as `set_option` takes them.
std::vector<std::string> to_words(const Request& request);

/// Parses `2` or `0-3`. Absent for other text, or for a range that runs backwards.
std::optional<Count> parse_range(std::string_view text);

/// Whether a valid item of `--only` or `--exclude` matches this device. A GPU's index matches its slices too.
bool names_device(std::string_view entry, const Device& device);

bool is_uuid_entry(std::string_view entry);

/// Whether an entry of --only or --exclude is a device's name in this process, such as `cuda:1` or `cpu`.
bool is_name_entry(std::string_view entry);

/// Whether a request asks for part of a GPU's memory, so that its claim shares the GPU with others.
inline bool is_sized(const Request& request) {
  return request.mem || request.per_gpu;
}

/// A request in words, such as `2 GPUs` or `20.0 GiB on 1 GPU`.
std::string describe(const Request& request);

}  // namespace gpudibs
