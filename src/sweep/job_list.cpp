#include <algorithm>
#include <cstdlib>

#include "base/errors.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "gpudibs/sweep.hpp"
#include "model/job_table.hpp"
#include "platform/encoding.hpp"
#include "platform/input.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"
#include "sweep/rows.hpp"
#include "sweep/script.hpp"

namespace gpudibs {
namespace {

constexpr std::size_t largest_job_file = 1_GiB;

/// Adds one value, or a whole range: `1..5`, `5..1`, or `08..10`, which keeps its width.
void add_values(std::vector<std::string>& values, const std::string& item) {
  const std::size_t dots = item.find("..");
  const std::optional<int> first = text::to_integer(item.substr(0, dots));
  const std::optional<int> last =
      dots == std::string::npos ? std::nullopt : text::to_integer(item.substr(dots + 2));
  if (!first || !last) {
    const bool numeric = dots != std::string::npos && text::is_digit(item.front()) &&
                         item.find_first_not_of("0123456789.-e") == std::string::npos;
    if (numeric)
      throw InputError(text::quote(item) + " is not a range of whole numbers", "List the values with commas");
    values.push_back(item);
    return;
  }
  const long long span = static_cast<long long>(*last) - *first;
  if (values.size() + static_cast<std::size_t>(std::llabs(span)) >= JobList::limit) throw too_many_jobs();
  const std::size_t width = item.starts_with('0') ? dots : 1;
  for (long long step = 0; step <= std::llabs(span); ++step)
    values.push_back(text::format("{:0{}}", *first + (span < 0 ? -step : step), width));
}

/// The names of the command's placeholders that no `--grid` axis fills.
std::vector<std::string> other_placeholders(const std::vector<std::string>& command,
                                            const std::vector<GridAxis>& axes) {
  std::vector<std::string> names;
  for (const std::string& word : command) {
    fill_in(word, [&](std::string_view name) {
      const bool known =
          std::ranges::count(axes, name, &GridAxis::name) + std::ranges::count(names, name) > 0;
      if (!known) names.emplace_back(name);
      return std::optional(name);
    });
  }
  return names;
}

void check_placeholders(const std::vector<GridAxis>& columns, const std::vector<GridAxis>& axes,
                        const std::vector<std::string>& command) {
  std::vector<std::string_view> unused;
  for (const GridAxis& axis : axes) {
    if (std::ranges::count(unused, axis.name) + std::ranges::count(columns, axis.name, &GridAxis::name) > 0)
      throw InputError(text::format("--grid {} is given twice", text::printable(axis.name)));
    unused.push_back(axis.name);
  }
  for (const std::string& word : command) {
    fill_in(word, [&](std::string_view name) {
      std::erase(unused, name);
      const auto known = std::ranges::count(axes, name, &GridAxis::name) +
                         std::ranges::count(columns, name, &GridAxis::name);
      return known > 0 || name == dir_placeholder ? std::optional(name) : std::nullopt;
    });
  }
  if (!unused.empty())
    throw InputError(text::format("--grid {} is not used", text::printable(unused.front())),
                     text::format("Put {{{}}} in the command", text::printable(unused.front())));
}

std::string read_jobs(const std::string& path, const Options& options) {
  const std::optional<std::string> machine = saved_source(options);
  if (machine && platform::is_same_input(path, *machine))
    throw InputError(platform::input_name(path) + " can't be both the saved machine and the jobs",
                     "Put one of them in a file of its own");
  return platform::read_input(path, largest_job_file, "a job file", options);
}

/// Splits an axis's values at commas, other than commas that are escaped or in brackets.
std::vector<std::string> split_values(std::string_view list) {
  std::vector<std::string> items(1);
  int depth = 0;
  for (std::size_t at = 0; at < list.size(); ++at) {
    const char c = list[at];
    const std::size_t bracket = std::string_view("[({").find(c);
    if (bracket != std::string_view::npos && list.find("])}"[bracket], at) != std::string_view::npos) ++depth;
    if (depth > 0 && text::contains("])}", {&c, 1})) --depth;
    if (list.substr(at).starts_with("\\,")) {
      items.back() += list[++at];
    } else if (c == ',' && depth == 0) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  return items;
}

/// A table with one job for each combination of a CSV row and a value from each axis.
JobTable product_of(std::vector<GridAxis> columns, std::vector<GridAxis> axes,
                    std::vector<std::string> command) {
  check_placeholders(columns, axes, command);
  JobTable table{.size = 1};
  const auto multiply_by = [&](const GridAxis& axis) {
    if (axis.values.empty())
      throw InputError(text::format("--grid {} has no values", text::printable(axis.name)));
    if (axis.values.size() > JobList::limit / table.size) throw too_many_jobs();
    table.size *= axis.values.size();
  };
  const auto add_in_front = [&](GridAxis axis, std::size_t stride) {
    const bool varies = std::ranges::count(axis.values, axis.values.front()) < std::ssize(axis.values);
    table.parameters.insert(table.parameters.begin(), {std::move(axis), stride, varies});
  };
  for (; !axes.empty(); axes.pop_back()) {
    if (std::ranges::count(axes.back().values, "") > 0)
      table.warnings.push_back(text::format("--grid {} has an empty value, which makes jobs too",
                                            text::printable(axes.back().name)));
    const std::size_t stride = table.size;
    multiply_by(axes.back());
    add_in_front(std::move(axes.back()), stride);
  }
  const std::size_t row_stride = table.size;
  if (!columns.empty()) multiply_by(columns.front());
  for (; !columns.empty(); columns.pop_back()) add_in_front(std::move(columns.back()), row_stride);
  table.folder += text::format("-{:06x}", text::hash(text::join(command, "\n")) % (1U << 24U));
  table.pattern = std::move(command);
  return table;
}

JobTable table_of_lines(std::string content) {
  const std::string decoded = platform::decode_text(std::move(content));
  if (text::contains(decoded, {"\0", 1})) throw InputError("it is not a text file of commands");
  JobTable table = sweeps::read_lines(decoded);
  if (table.size == 0) throw InputError("it has no commands");
  return table;
}

bool is_stream(const std::string& path) {
  return path == "-" || path.starts_with("/dev/");
}

}  // namespace

GridAxis parse_axis(std::string_view text) {
  std::string_view rest = text;
  GridAxis axis{std::string(text::take_until(rest, '=')), {}};
  if (!is_axis_name(axis.name) || rest.empty())
    throw InputError(text::quote(text) + " is not an axis", "Write lr=0.1,0.01 or seed=1..5");
  const std::vector<std::string> items = split_values(rest);
  for (const std::string& item : items) add_values(axis.values, item);
  // In a list of words, an empty value can mean "pass no option". In a list of numbers, it is a mistake.
  const auto is_number = [](const std::string& value) { return value.empty() || text::to_number(value); };
  if (std::ranges::count(items, "") > 0 && std::ranges::all_of(axis.values, is_number))
    throw InputError(text::quote(text) + " has an empty value among its numbers", "Remove the stray comma");
  return axis;
}

JobList JobList::from_lines(std::string_view lines) {
  return JobList(table_of_lines(std::string(lines)));
}

JobList JobList::from_file(const std::string& path, const Options& options) {
  const std::string name = platform::input_name(path);
  if (path.ends_with(".py")) {
    throw InputError(name + " is a program, not a file of commands",
                     text::format("Write `python {}` in one, or use --grid", name));
  }
  std::string content = read_jobs(path, options);
  JobTable table = with_context(name, [&] { return table_of_lines(std::move(content)); });
  if (is_stream(path)) return JobList(std::move(table));
  const std::string_view base = platform::base_name(path);
  table.folder += '-' + text::printable(base.substr(0, base.rfind('.')));
  table.source = path;
  return JobList(std::move(table));
}

JobList JobList::from_grid(std::vector<GridAxis> axes, std::vector<std::string> command) {
  if (command.empty()) throw InputError("a grid needs a command, after --");
  return JobList(product_of({}, std::move(axes), std::move(command)));
}

JobList JobList::from_rows(const std::string& path, std::vector<std::string> command,
                           std::vector<GridAxis> axes, const Options& options) {
  const std::vector<std::string> needed = other_placeholders(command, axes);
  if (needed.empty())
    throw InputError("--rows needs a command that uses a column, after --", "Write {NAME} for its value");
  std::string content = read_jobs(path, options);
  std::vector<std::string> warnings;
  std::vector<GridAxis> columns = with_context(platform::input_name(path), [&] {
    std::vector<GridAxis> read = sweeps::read_columns(platform::decode_text(std::move(content)), needed);
    warnings = sweeps::review_rows(read, needed);
    return read;
  });
  JobTable table = product_of(std::move(columns), std::move(axes), std::move(command));
  for (const std::string& warning : warnings)
    table.warnings.push_back(platform::input_name(path) + ": " + warning);
  if (!is_stream(path)) table.source = path;
  return JobList(std::move(table));
}

}  // namespace gpudibs
