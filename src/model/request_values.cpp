#include "model/request_values.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "model/names.hpp"
#include "model/request.hpp"

namespace gpudibs {

void validate_gpu_entry(std::string_view entry) {
  std::string_view slice = entry;
  const bool is_slice =
      text::to_integer<unsigned>(text::take_until(slice, ':')) && text::to_integer<unsigned>(slice);
  if (is_slice || is_uuid_entry(entry) || parse_range(entry)) return;
  throw InputError(text::quote(entry) + " names no GPU",
                   "Give indices (0,2 or 0-3), slices (0:1) or UUIDs (GPU-…)");
}

Count parse_count(std::string_view text) {
  if (text == "all") return Count::all();
  const std::optional<Count> count = parse_range(text);
  if (count && (count->least >= 1 || count->most == 0)) return *count;
  throw InputError(text::quote(text) + " is not a count", "Write a number from 1, a range like 2-4, or all");
}

int parse_per_gpu(std::string_view text) {
  const std::optional<int> jobs = text::to_integer(text);
  if (jobs && *jobs >= 1) return *jobs;
  throw InputError(text::quote(text) + " is not a number of jobs", "Write a whole number from 1");
}

bool parse_flag(std::string_view text) {
  if (text != "true" && text != "false") throw InputError(text::quote(text) + " is neither true nor false");
  return text == "true";
}

Size parse_total(std::string_view text) {
  const Size size = parse_size(text);
  if (!size.of(std::nullopt)) throw InputError("a GPU's total can't be a share", "Give a size");
  return size;
}

std::string parse_text(std::string_view text) {
  return std::string(text);
}

Vendor parse_vendor(std::string_view text) {
  return names_of<Vendor>.parse(text::lower(text));
}

double parse_number_with_unit(std::string_view text, char unit) {
  std::string_view rest = text::trim(text);
  const std::optional<double> number = text::take_decimal(rest);
  if (number && *number >= 0 && (rest.empty() || text::upper(text::trim(rest)) == std::string{unit}))
    return *number;
  throw InputError(text::quote(text) + " is not a limit",
                   text::format("Write a number from 0, like 50 or 50{}", unit));
}

void add_gpus(GpuList& gpus, std::string_view text) {
  for (const std::string_view entry : text::words(text, ", ")) {
    validate_gpu_entry(entry);
    gpus.emplace_back(entry);
  }
}

void add_at_least_one_gpu(GpuList& gpus, std::string_view text) {
  add_gpus(gpus, text);
  if (gpus.empty()) throw InputError("the list is empty, so no GPU could be picked");
}

void add_path(std::vector<std::string>& paths, std::string_view text) {
  paths.emplace_back(text);
}

}  // namespace gpudibs
