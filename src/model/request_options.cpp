// The one table of a request's options. It drives the command's flags, help, completions and manual page,
// Python's keywords, and which GPU readings are taken. docs/architecture.md says how to add a row.

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>

#include "base/errors.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "model/names.hpp"
#include "model/request.hpp"

namespace gpudibs {
namespace {

using Type = RequestOption::Type;

/// Checks that one entry of `only` or `exclude` is an index, a range, a slice or a UUID.
void validate_gpu_entry(std::string_view entry) {
  std::string_view slice = entry;
  const bool is_slice =
      text::to_integer<unsigned>(text::take_until(slice, ':')) && text::to_integer<unsigned>(slice);
  if (is_slice || is_uuid_entry(entry) || is_name_entry(entry) || parse_range(entry)) return;
  throw InputError(text::quote(entry) + " names no GPU",
                   "Give indices (0,2 or 0-3), slices (0:1), UUIDs (GPU-…) or names (cuda:1)");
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

/// Parses a number that is 0 or more, and that may be followed by the letter `Unit`, as in `250W`.
template <char Unit>
double parse_limit(std::string_view text) {
  std::string_view rest = text::trim(text);
  const std::optional<double> number = text::take_decimal(rest);
  if (number && *number >= 0 && (rest.empty() || text::upper(text::trim(rest)) == std::string{Unit}))
    return *number;
  throw InputError(text::quote(text) + " is not a limit",
                   text::format("Write a number from 0, like 50 or 50{}", Unit));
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

// C++ code can set a request's members without a parser, so each type of member has a check too.
void validate_value(Count count) {
  if (count == 0)
    throw InputError("0 is only for a single job that needs no GPU", "Give it to `submit` or `run`");
  if (count.least < 1 || count.most < count.least)
    throw InputError("it must be at least 1, and a range must not run backwards");
}

void validate_value(int positive) {
  if (positive < 1) throw InputError("it must be at least 1");
}

void validate_value(double limit) {
  if (std::isnan(limit)) throw InputError("a limit must be a number, not NaN");
}

void validate_value(const Size& size) {
  if (size.is_bare()) throw InputError("the size has no unit", "Write it like 20_GiB or 512_MiB");
}

void validate_value(const GpuList& gpus) {
  for (const std::string& entry : gpus) validate_gpu_entry(entry);
}

/// Accepts a value of any type that has no check of its own.
template <class Value>
void validate_value(const Value& /*value*/) {}

template <class Value>
void validate_value(const std::optional<Value>& value) {
  if (value) validate_value(*value);
}

std::vector<std::string> show_value(Count count) {
  return {text::format("{}-{}", count.least, count.most)};
}

std::vector<std::string> show_value(double limit) {
  return {text::format("{:.9f}", limit)};
}

std::vector<std::string> show_value(const Size& size) {
  if (const std::optional<Bytes> bytes = size.of(std::nullopt)) return {text::format("{}B", *bytes)};
  return {text::format("{:.9f}%", static_cast<double>(size.of(100 * 1024_GiB).value_or(0)) / 1024_GiB)};
}

/// The texts from which an option's parser rebuilds this value.
template <class Value>
std::vector<std::string> show_value(const Value& value) {
  if constexpr (requires { value.has_value(); }) {
    return value ? show_value(*value) : std::vector<std::string>();
  } else if constexpr (std::derived_from<Value, std::vector<std::string>>) {
    return value;
  } else if constexpr (requires { to_string(value); }) {
    return {std::string(to_string(value))};
  } else {
    return {text::format("{}", value)};
  }
}

/// The functions that read and write one member of Request.
struct Accessors {
  void (*parse)(Request&, std::string_view);  ///< sets the member from text, or throws InputError
  void (*validate)(const Request&);           ///< throws InputError if C++ code gave the member a bad value
  bool (*is_set)(const Request&);
  /// Gives the member's value as option texts, from which `parse` can rebuild it.
  std::vector<std::string> (*show)(const Request&);
};

struct OptionRow {
  RequestOption option;
  Accessors field;
  Needs needs{};  ///< what must be read from each GPU if the option is set
};

/// The accessors of one member. `Parse` takes the option's text, and returns the member's value. For a list,
/// `Parse` takes the list and the text, and appends, so that the option can be repeated.
template <auto Member, auto Parse>
constexpr Accessors field{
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

constexpr auto option_table = std::to_array<OptionRow>({
    {{"count", Type::count, "N", "how many GPUs: N, MIN-MAX or all (default 1); 0 for a job that needs none",
      'n'},
     field<&Request::count, parse_count>},
    {{"by", Type::choice, "memory|power|utilization|temperature",
      "rank by most free memory (the default), or by the lowest reading"},
     field<&Request::by, parse_criterion>},
    {{"mem", Type::size, "SIZE", "memory needed on each GPU: 20G, 512M or 50%"},
     field<&Request::mem, parse_size>},
    {{"per-gpu", Type::integer, "K", "one Kth of each GPU, so that K such jobs share it"},
     field<&Request::per_gpu, parse_per_gpu>,
     {.processes = true}},
    {{"idle", Type::flag, "", "only GPUs that nobody is using"},
     field<&Request::idle, parse_flag>,
     {.utilization = true, .processes = true}},
    {{"tolerate", Type::size, "SIZE", "memory in use that still counts as idle (default 1G)"},
     field<&Request::tolerate, parse_size>},
    {{"pack", Type::flag, "",
      "with --mem or --per-gpu: prefer GPUs that are in use, and leave idle ones idle"},
     field<&Request::pack, parse_flag>,
     {.utilization = true, .processes = true}},
    {{"spread", Type::flag, "", "never prefer GPUs that are in use, not even to leave the last idle one"},
     field<&Request::spread, parse_flag>},
    {{"max-power", Type::number, "W", "pass over GPUs that draw more watts"},
     field<&Request::max_power, parse_limit<'W'>>,
     {.power = true}},
    {{"max-utilization", Type::number, "PERCENT", "pass over GPUs that are busier"},
     field<&Request::max_utilization, parse_limit<'%'>>,
     {.utilization = true}},
    {{"max-temperature", Type::number, "C", "pass over GPUs that are hotter"},
     field<&Request::max_temperature, parse_limit<'C'>>,
     {.temperature = true}},
    {{"min-total", Type::size, "SIZE", "pass over GPUs with less memory in all"},
     field<&Request::min_total, parse_total>},
    {{"min-capability", Type::capability, "X.Y", "pass over GPUs of a lower compute capability"},
     field<&Request::min_capability, parse_capability>,
     {.capability = true}},
    {{"name", Type::text, "TEXT", "only GPUs whose name contains TEXT, in any letter case"},
     field<&Request::name, parse_text>},
    {{"vendor", Type::choice, "nvidia|amd|apple|intel",
      "whose GPUs to use, on a machine with several vendors'"},
     field<&Request::vendor, parse_vendor>},
    {{"only", Type::gpus, "LIST",
      "only these, in order of preference: indices (2,0 or 0-3), slices (0:1), UUIDs or their prefixes"},
     field<&Request::only, add_at_least_one_gpu>},
    {{"exclude", Type::gpus, "LIST", "not these"}, field<&Request::exclude, add_gpus>},
    {{"nvlink", Type::flag, "", "only GPUs that NVLink joins to each other"},
     field<&Request::nvlink, parse_flag>},
    {{"for", Type::paths, "PATH", "pass over GPUs on which this binary or package won't run"},
     field<&Request::binaries, add_path>,
     {.capability = true}},
});

}  // namespace

std::vector<RequestOption> request_options() {
  return transformed(option_table, &OptionRow::option);
}

void set_option(Request& request, std::string_view option, std::string_view value) {
  const auto* const row =
      std::ranges::find(option_table, option, [](const OptionRow& one) { return one.option.name; });
  if (row == option_table.end()) throw InputError(text::quote(option) + " is not an option of a request");
  row->field.parse(request, value);
}

std::vector<std::string_view> given_options(const Request& request) {
  std::vector<std::string_view> names;
  for (const OptionRow& row : option_table) {
    if (row.field.is_set(request)) names.push_back(row.option.name);
  }
  return names;
}

std::vector<std::string> to_words(const Request& request) {
  std::vector<std::string> words;
  for (const OptionRow& row : option_table) {
    if (!row.field.is_set(request)) continue;
    for (const std::string& value : row.field.show(request))
      words.insert(words.end(), {std::string(row.option.name), value});
  }
  return words;
}

void validate(const Request& request) {
  for (const OptionRow& row : option_table)
    with_context(row.option.name, [&] { row.field.validate(request); });
  if (request.pack && request.spread) throw InputError("give pack or spread, not both");
}

Needs needs_of(const Request& request) {
  Needs needs{.ordinals = std::ranges::any_of(request.only, is_name_entry) ||
                          std::ranges::any_of(request.exclude, is_name_entry),
              .utilization = request.by == Criterion::utilization,
              .power = request.by == Criterion::power,
              .temperature = request.by == Criterion::temperature,
              .links = request.count.most > 1 && (!request.by || request.nvlink),
              .vendor = request.vendor};
  for (const OptionRow& row : option_table) {
    if (row.field.is_set(request)) needs.add(row.needs);
  }
  return needs;
}

}  // namespace gpudibs
