#include "model/request.hpp"

#include <cmath>

#include "base/format.hpp"
#include "model/machine.hpp"

namespace gpudibs {
namespace {

constexpr Names<Criterion, 4> criterion_names{"criterion", {"memory", "power", "utilization", "temperature"}};

/// `2` or `0-3`.
std::optional<Count> parse_range(std::string_view text) {
  const std::size_t dash = text.find('-');
  const std::optional<int> first = text::to_integer(text.substr(0, dash));
  const std::optional<int> last =
      dash == std::string_view::npos ? first : text::to_integer(text.substr(dash + 1));
  if (!first || !last || *last < *first) return std::nullopt;
  return Count(*first, *last);
}

Count parse_count(std::string_view text) {
  if (text == "all") return Count::all();
  const std::optional<Count> count = parse_range(text);
  if (count && count->least >= 1) return *count;
  throw InputError(text::quote(text) + " is not a count: write a number from 1, a range like 2-4, or all");
}

int parse_per_gpu(std::string_view text) {
  const std::optional<int> jobs = text::to_integer(text);
  if (jobs && *jobs >= 1) return *jobs;
  throw InputError(text::quote(text) + " is not a number of jobs: write a whole number from 1");
}

double parse_limit(std::string_view text, std::string_view unit) {
  std::string_view rest = text::trim(text);
  const std::optional<double> number = text::take_decimal(rest);
  if (number && *number >= 0 && (rest.empty() || text::upper(text::trim(rest)) == unit)) return *number;
  throw InputError(
      text::format("{} is not a limit: write a number from 0, like 50 or 50{}", text::quote(text), unit));
}

bool parse_switch(std::string_view text) {
  if (text != "true" && text != "false") throw InputError(text::quote(text) + " is neither true nor false");
  return text == "true";
}

void validate_entry(std::string_view entry) {
  std::string_view slice = entry;
  const bool is_slice =
      text::to_integer<unsigned>(text::take_until(slice, ':')) && text::to_integer<unsigned>(slice);
  if (is_slice || is_uuid_entry(entry) || parse_range(entry)) return;
  throw InputError(text::quote(entry) +
                   " names no GPU: give indices (0,2 or 0-3), slices (0:1) or UUIDs (GPU-…)");
}

void append_entries(std::vector<std::string>& entries, std::string_view list) {
  for (const std::string_view entry : text::words(list, ", ")) {
    validate_entry(entry);
    entries.emplace_back(entry);
  }
}

}  // namespace

bool is_uuid_entry(std::string_view entry) {
  const std::string prefix = text::upper(entry.substr(0, 4));
  return entry.size() > 4 && (prefix == "GPU-" || prefix == "MIG-");
}

bool names_device(std::string_view entry, const Device& device) {
  if (is_uuid_entry(entry)) return device.uuid && text::lower(*device.uuid).starts_with(text::lower(entry));
  if (const auto range = parse_range(entry))
    return device.index >= range->least && device.index <= range->most;
  return entry == label(device.index, device.slice);
}

void validate(const Request& request) {
  if (request.count.least < 1 || request.count.most < request.count.least) {
    throw InputError("the count must be at least 1, and a range must not run backwards");
  }
  if (request.per_gpu && *request.per_gpu < 1) throw InputError("per_gpu must be at least 1");
  for (const auto& limit : {request.max_power, request.max_utilization, request.max_temperature}) {
    if (limit && std::isnan(*limit)) throw InputError("a limit must be a number, not NaN");
  }
  for (const std::string& entry : request.only) validate_entry(entry);
  for (const std::string& entry : request.exclude) validate_entry(entry);
}

std::string describe(const Request& request) {
  const auto [least, most] = request.count;
  std::string gpus = text::count_of(static_cast<std::size_t>(least), "GPU");
  if (most > least) gpus = "at least " + gpus;
  if (request.nvlink && most > 1) gpus += " on NVLink";
  if (request.mem) {
    const std::optional<Bytes> bytes = request.mem->of(std::nullopt);
    if (bytes) return format_size(*bytes) + " on " + gpus;
    return text::format("{:g}% of {}", static_cast<double>(request.mem->of(100_GiB).value_or(0)) / 1_GiB,
                        gpus);
  }
  return request.per_gpu ? text::format("1/{} of {}", *request.per_gpu, gpus) : gpus;
}

void set_option(Request& request, std::string_view option, std::string_view value) {
  if (option == "count") {
    request.count = parse_count(value);
  } else if (option == "by") {
    request.by = parse_criterion(value);
  } else if (option == "mem") {
    request.mem = parse_size(value);
  } else if (option == "per-gpu") {
    request.per_gpu = parse_per_gpu(value);
  } else if (option == "nvlink") {
    request.nvlink = parse_switch(value);
  } else if (option == "vendor") {
    request.vendor = vendor_names.parse(text::lower(value));
  } else if (option == "for") {
    request.binaries.emplace_back(value);
  } else if (option == "idle") {
    request.idle = parse_switch(value);
  } else if (option == "tolerate") {
    request.tolerate = parse_size(value);
  } else if (option == "max-power") {
    request.max_power = parse_limit(value, "W");
  } else if (option == "max-utilization") {
    request.max_utilization = parse_limit(value, "%");
  } else if (option == "max-temperature") {
    request.max_temperature = parse_limit(value, "C");
  } else if (option == "min-total") {
    request.min_total = parse_size(value);
    if (!request.min_total->of(std::nullopt)) throw InputError("a GPU's total can't be a share: give a size");
  } else if (option == "min-capability") {
    request.min_capability = parse_capability(value);
  } else if (option == "name") {
    request.name = value;
  } else if (option == "only") {
    append_entries(request.only, value);
    if (request.only.empty()) throw InputError("the list is empty, so no GPU could be picked");
  } else if (option == "exclude") {
    append_entries(request.exclude, value);
  } else {
    throw InputError(text::quote(option) + " is not an option of a request");
  }
}

Criterion parse_criterion(std::string_view text) {
  return criterion_names.parse(text);
}

std::string_view to_string(Criterion criterion) {
  return criterion_names.of(criterion);
}

}  // namespace gpudibs
