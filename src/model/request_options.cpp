// docs/architecture.md says how to add an option.

#include "model/request_options.hpp"

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "model/request.hpp"
#include "model/request_values.hpp"

namespace gpudibs {
namespace {

using Type = RequestOption::Type;

/// `Parse` takes the option's text, and returns the member's value. For a list it takes the list first, and
/// adds to it, so that the option can be repeated.
template <auto Member, auto Parse>
constexpr RequestOption::Field field{
    .parse =
        [](Request& request, std::string_view text) {
          if constexpr (requires { Parse(text); }) {
            request.*Member = Parse(text);
          } else {
            Parse(request.*Member, text);
          }
        },
    .validate = [](const Request& request) { validate_value(request.*Member); },
    .is_set = [](const Request& request) { return request.*Member != Request().*Member; },
    .show = [](const Request& request) { return show_value(request.*Member); }};

constexpr auto option_table = std::to_array<RequestOption>({
    {"count",
     Type::count,
     "N",
     "how many GPUs: N, MIN-MAX or all (default 1)",
     field<&Request::count, parse_count>,
     {},
     'n'},
    {"by", Type::choice, "memory|power|utilization|temperature",
     "rank by most free memory (the default), or by the lowest reading",
     field<&Request::by, parse_criterion>},
    {"mem", Type::size, "SIZE", "memory needed on each GPU: 20G, 512M or 50%",
     field<&Request::mem, parse_size>},
    {"per-gpu",
     Type::integer,
     "K",
     "one Kth of each GPU, so that K such jobs share it",
     field<&Request::per_gpu, parse_per_gpu>,
     {.processes = true}},
    {"idle",
     Type::flag,
     "",
     "only GPUs that nobody is using",
     field<&Request::idle, parse_flag>,
     {.utilization = true, .processes = true}},
    {"tolerate", Type::size, "SIZE", "memory in use that still counts as idle (default 1G)",
     field<&Request::tolerate, parse_size>},
    {"pack",
     Type::flag,
     "",
     "with --mem or --per-gpu: prefer GPUs that are in use, and leave idle ones idle",
     field<&Request::pack, parse_flag>,
     {.utilization = true, .processes = true}},
    {"spread", Type::flag, "", "never prefer GPUs that are in use, not even to leave the last idle one",
     field<&Request::spread, parse_flag>},
    {"max-power",
     Type::number,
     "W",
     "pass over GPUs that draw more watts",
     field<&Request::max_power, parse_limit<'W'>>,
     {.power = true}},
    {"max-utilization",
     Type::number,
     "PERCENT",
     "pass over GPUs that are busier",
     field<&Request::max_utilization, parse_limit<'%'>>,
     {.utilization = true}},
    {"max-temperature",
     Type::number,
     "C",
     "pass over GPUs that are hotter",
     field<&Request::max_temperature, parse_limit<'C'>>,
     {.temperature = true}},
    {"min-total", Type::size, "SIZE", "pass over GPUs with less memory in all",
     field<&Request::min_total, parse_total>},
    {"min-capability",
     Type::capability,
     "X.Y",
     "pass over GPUs of a lower compute capability",
     field<&Request::min_capability, parse_capability>,
     {.capability = true}},
    {"name", Type::text, "TEXT", "only GPUs whose name contains TEXT, in any letter case",
     field<&Request::name, parse_text>},
    {"vendor", Type::choice, "nvidia|amd|apple", "whose GPUs to use, on a machine with several vendors'",
     field<&Request::vendor, parse_vendor>},
    {"only", Type::gpus, "LIST", "only these: indices (0,2 or 0-3), slices (0:1), UUIDs or their prefixes",
     field<&Request::only, add_at_least_one_gpu>},
    {"exclude", Type::gpus, "LIST", "not these", field<&Request::exclude, add_gpus>},
    {"nvlink", Type::flag, "", "only GPUs that NVLink joins to each other",
     field<&Request::nvlink, parse_flag>},
    {"for",
     Type::paths,
     "PATH",
     "pass over GPUs on which this binary or package won't run",
     field<&Request::binaries, add_path>,
     {.capability = true}},
});

}  // namespace

std::span<const RequestOption> request_options() {
  return option_table;
}

const RequestOption* find_request_option(std::string_view name) {
  const auto* const found = std::ranges::find(option_table, name, &RequestOption::name);
  return found == option_table.end() ? nullptr : found;
}

void set_option(Request& request, std::string_view option, std::string_view value) {
  const RequestOption* found = find_request_option(option);
  if (found == nullptr) throw InputError(text::quote(option) + " is not an option of a request");
  found->field.parse(request, value);
}

std::vector<std::string> to_words(const Request& request) {
  std::vector<std::string> words;
  for (const RequestOption& option : option_table) {
    if (!option.field.is_set(request)) continue;
    for (const std::string& value : option.field.show(request))
      words.insert(words.end(), {std::string(option.name), value});
  }
  return words;
}

void validate(const Request& request) {
  for (const RequestOption& option : option_table)
    with_context(option.name, [&] { option.field.validate(request); });
  if (request.pack && request.spread) throw InputError("give pack or spread, not both");
}

Needs needs_of(const Request& request) {
  Needs needs{.utilization = request.by == Criterion::utilization,
              .power = request.by == Criterion::power,
              .temperature = request.by == Criterion::temperature,
              .links = request.count.most > 1 && (!request.by || request.nvlink),
              .vendor = request.vendor};
  for (const RequestOption& option : option_table) {
    if (option.field.is_set(request)) needs.add(option.needs);
  }
  return needs;
}

}  // namespace gpudibs
