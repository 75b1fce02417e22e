#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/request.hpp"

// Parsers and checks for the values of a request's options. All throw InputError.
namespace gpudibs {

Count parse_count(std::string_view text);
int parse_per_gpu(std::string_view text);
bool parse_flag(std::string_view text);
Size parse_total(std::string_view text);
std::string parse_text(std::string_view text);
Vendor parse_vendor(std::string_view text);

/// Parses a number that is 0 or more, and that may be followed by the letter `unit`, as in `250W`.
double parse_number_with_unit(std::string_view text, char unit);

template <char Unit>
double parse_limit(std::string_view text) {
  return parse_number_with_unit(text, Unit);
}

/// Checks that one entry of `only` or `exclude` is an index, a range, a slice or a UUID.
void validate_gpu_entry(std::string_view entry);

void add_gpus(GpuList& gpus, std::string_view text);
void add_at_least_one_gpu(GpuList& gpus, std::string_view text);
void add_path(std::vector<std::string>& paths, std::string_view text);

}  // namespace gpudibs
