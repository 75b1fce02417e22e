#include "model/request.hpp"

#include "base/format.hpp"
#include "base/names.hpp"
#include "base/strings.hpp"
#include "model/device_name.hpp"

namespace gpudibs {
namespace {

constexpr Names<Criterion, 4> criterion_names{"criterion", {"memory", "power", "utilization", "temperature"}};

}  // namespace

std::optional<Count> parse_range(std::string_view text) {
  const std::size_t dash = text.find('-');
  const std::optional<int> first = text::to_integer(text.substr(0, dash));
  const std::optional<int> last =
      dash == std::string_view::npos ? first : text::to_integer(text.substr(dash + 1));
  if (!first || !last || *last < *first) return std::nullopt;
  return Count(*first, *last);
}

bool is_uuid_entry(std::string_view entry) {
  const std::string prefix = text::upper(entry.substr(0, 4));
  return entry.size() > 4 && (prefix == "GPU-" || prefix == "MIG-");
}

bool is_name_entry(std::string_view entry) {
  const std::optional<DevicePolicy> named = policy_named(entry);
  return named && !entry.starts_with("gpu") && (named->idx || !named->gpu);
}

bool names_device(std::string_view entry, const Device& device) {
  if (is_uuid_entry(entry)) return device.uuid && text::lower(*device.uuid).starts_with(text::lower(entry));
  if (const auto range = parse_range(entry))
    return device.index >= range->least && device.index <= range->most;
  return entry == label(device.index, device.slice) || text::lower(entry) == device_string(device);
}

std::string describe(const Request& request) {
  const auto [least, most] = request.count;
  if (most == 0) return "no GPU";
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

Criterion parse_criterion(std::string_view text) {
  return criterion_names.parse(text);
}

std::string_view to_string(Criterion criterion) {
  return criterion_names.of(criterion);
}

}  // namespace gpudibs
