#include <algorithm>
#include <cstdlib>

#include "base/errors.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "gpudibs/sweep.hpp"
#include "jobs/sweep/rows.hpp"
#include "jobs/sweep/script.hpp"
#include "platform/encoding.hpp"
#include "platform/input.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

constexpr std::size_t largest_job_file = 1_GiB;

InputError too_many_jobs() {
  return InputError{text::format("the sweep has more than {} jobs, the limit", JobList::limit)};
}

bool is_axis_name(std::string_view name) {
  const auto allowed = [](char c) {
    return text::is_letter(c) || text::is_digit(c) || c == '_' || c == '-' || c == '.';
  };
  return !name.empty() && (text::is_letter(name.front()) || name.front() == '_') &&
         std::ranges::all_of(name, allowed);
}

/// `1..5`, `5..1`, or `08..10`, which keeps its width.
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

/// Replaces each `{name}` with what `value_of` gives, and `{{name}}` with `{name}`. Other braces stay, and so
/// does a shell's `${name}` unless it names an axis.
template <class Lookup>
std::string fill_in(std::string_view word, const Lookup& value_of) {
  std::string filled;
  for (std::size_t close = word.find('}'); close != std::string_view::npos; close = word.find('}')) {
    const std::size_t open = word.rfind('{', close);
    const std::string_view name =
        open == std::string_view::npos ? "" : word.substr(open + 1, close - open - 1);
    const std::string_view before = word.substr(0, open);
    std::size_t used = close + 1;
    const bool named = is_axis_name(name);
    if (named && before.ends_with('{') && word.substr(used).starts_with('}')) {
      filled += text::format("{}{}}}", before, name);
      ++used;
    } else if (const std::optional<std::string_view> value = named ? value_of(name) : std::nullopt) {
      filled += text::format("{}{}", before, *value);
    } else if (!named || before.ends_with('$')) {
      filled += word.substr(0, used);
    } else {
      throw InputError(text::format("the command has {{{0}}}, but there is no --grid {0}=VALUES", name),
                       text::format("For the text itself, write {{{{{0}}}}}", name));
    }
    word.remove_prefix(used);
  }
  return filled + std::string(word);
}

/// The placeholders that are no axis. A shell's `${name}` is not among them.
std::vector<std::string> other_placeholders(const std::vector<std::string>& command,
                                            const std::vector<GridAxis>& axes) {
  std::vector<std::string> names;
  for (const std::string& word : command) {
    fill_in(word, [&](std::string_view name) {
      const bool known =
          std::ranges::count(axes, name, &GridAxis::name) + std::ranges::count(names, name) > 0;
      if (!known && !text::contains(word, text::format("${{{}}}", name))) names.emplace_back(name);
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
      return known > 0 ? std::optional(name) : std::nullopt;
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

std::vector<std::string_view> sorted_words(std::string_view line) {
  std::vector<std::string_view> words = text::words(line);
  std::ranges::sort(words);
  return words;
}

std::string as_label(const std::string& words) {
  return text::shorten(text::printable(words), 200);
}

}  // namespace

GridAxis parse_axis(std::string_view text) {
  std::string_view rest = text;
  GridAxis axis{std::string(text::take_until(rest, '=')), {}};
  if (!is_axis_name(axis.name) || rest.empty())
    throw InputError(text::quote(text) + " is not an axis", "Write lr=0.1,0.01 or seed=1..5");
  std::string item;
  for (const std::string_view part : text::split(rest, ',')) {
    item += part;
    const bool escaped = item.ends_with('\\') && part.data() + part.size() != rest.data() + rest.size();
    if (escaped) {
      item.back() = ',';
    } else {
      add_values(axis.values, std::exchange(item, ""));
    }
  }
  return axis;
}

JobList JobList::from_lines(std::string_view lines) {
  const std::string decoded = platform::decode_text(std::string(lines));
  if (text::contains(decoded, {"\0", 1})) throw InputError("it is not a text file of commands");
  JobList jobs;
  jobs::for_each_command(decoded, [&](const std::string& command) {
    if (++jobs.size_ > limit) throw too_many_jobs();
    jobs.lines_ += command;
    jobs.line_ends_.push_back(static_cast<std::uint32_t>(jobs.lines_.size()));
    const std::vector<std::string_view> words = sorted_words(command);
    if (jobs.size_ == 1) jobs.common_words_.assign(words.begin(), words.end());
    std::erase_if(jobs.common_words_,
                  [&](std::string_view word) { return !std::ranges::binary_search(words, word); });
  });
  if (jobs.size_ == 0) throw InputError("it has no commands");
  return jobs;
}

JobList JobList::from_file(const std::string& path, const Options& options) {
  const std::string name = platform::input_name(path);
  if (path.ends_with(".py")) {
    throw InputError(name + " is a program, not a file of commands",
                     text::format("Write `python {}` in one, or use --grid", name));
  }
  const std::string content = read_jobs(path, options);
  JobList jobs = with_context(name, [&] { return from_lines(content); });
  const std::string_view base = platform::base_name(path);
  if (path != "-" && !path.starts_with("/dev/"))
    jobs.folder_ += '-' + text::printable(base.substr(0, base.rfind('.')));
  return jobs;
}

JobList JobList::from_grid(std::vector<GridAxis> axes, std::vector<std::string> command) {
  if (command.empty()) throw InputError("a grid needs a command, after --");
  return from_product({}, std::move(axes), std::move(command));
}

JobList JobList::from_rows(const std::string& path, std::vector<std::string> command,
                           std::vector<GridAxis> axes, const Options& options) {
  const std::vector<std::string> needed = other_placeholders(command, axes);
  if (needed.empty())
    throw InputError("--rows needs a command that uses a column, after --", "Write {NAME} for its value");
  std::string content = read_jobs(path, options);
  std::vector<GridAxis> columns = with_context(platform::input_name(path), [&] {
    return jobs::read_columns(platform::decode_text(std::move(content)), needed);
  });
  return from_product(std::move(columns), std::move(axes), std::move(command));
}

JobList JobList::from_product(std::vector<GridAxis> columns, std::vector<GridAxis> axes,
                              std::vector<std::string> command) {
  check_placeholders(columns, axes, command);
  JobList jobs;
  jobs.size_ = 1;
  const auto multiply_by = [&](const GridAxis& axis) {
    if (axis.values.empty())
      throw InputError(text::format("--grid {} has no values", text::printable(axis.name)));
    if (axis.values.size() > limit / jobs.size_) throw too_many_jobs();
    jobs.size_ *= axis.values.size();
  };
  const auto add_in_front = [&](GridAxis axis, std::size_t stride) {
    const bool varies = std::ranges::count(axis.values, axis.values.front()) < std::ssize(axis.values);
    jobs.parameters_.insert(jobs.parameters_.begin(), {std::move(axis), stride, varies});
  };
  for (; !axes.empty(); axes.pop_back()) {
    const std::size_t stride = jobs.size_;
    multiply_by(axes.back());
    add_in_front(std::move(axes.back()), stride);
  }
  const std::size_t row_stride = jobs.size_;
  if (!columns.empty()) multiply_by(columns.front());
  for (; !columns.empty(); columns.pop_back()) add_in_front(std::move(columns.back()), row_stride);
  jobs.folder_ += text::format("-{:06x}", text::hash(text::join(command, "\n")) % (1U << 24U));
  jobs.pattern_ = std::move(command);
  return jobs;
}

std::vector<std::pair<std::string, std::string>> JobList::parameters(std::size_t index) const {
  std::vector<std::pair<std::string, std::string>> chosen;
  chosen.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_)
    chosen.emplace_back(parameter.axis.name, parameter.value(index));
  return chosen;
}

std::vector<std::string> JobList::command(std::size_t index) const {
  if (pattern_.empty()) return {"/bin/sh", "-c", command_line(index)};
  std::vector<std::string> words;
  words.reserve(pattern_.size());
  for (const std::string& word : pattern_) {
    words.push_back(fill_in(word, [&](std::string_view name) -> std::optional<std::string_view> {
      for (const Parameter& parameter : parameters_) {
        if (parameter.axis.name == name) return parameter.value(index);
      }
      return std::nullopt;
    }));
  }
  return words;
}

std::string JobList::command_line(std::size_t index) const {
  if (pattern_.empty()) {
    const std::size_t start = index == 0 ? 0 : line_ends_.at(index - 1);
    return lines_.substr(start, line_ends_.at(index) - start);
  }
  std::vector<std::string> words = command(index);
  for (std::string& word : words) word = text::shell_quote(word);
  return text::join(words, " ");
}

std::string JobList::label(std::size_t index) const {
  std::vector<std::string> parts;
  for (const auto& [axis, value] : parameters(index)) parts.push_back(text::format("{}={}", axis, value));
  return as_label(parts.empty() ? command_line(index) : text::join(parts, " "));
}

std::string JobList::name(std::size_t index) const {
  std::vector<std::string> parts;
  for (const Parameter& parameter : parameters_) {
    if (parameter.varies) parts.push_back(parameter.axis.name + '=' + parameter.value(index));
  }
  const std::string line = pattern_.empty() ? command_line(index) : "";
  std::string flag;  // a common one, which says what the next word is
  for (const std::string_view word : text::words(line)) {
    const bool common = std::ranges::binary_search(common_words_, word);
    if (!common) parts.push_back((word.starts_with("--") ? "" : flag) + std::string(word));
    flag = common && word.starts_with('-') && !text::contains(word, "=") ? std::string(word) + ' ' : "";
  }
  return parts.empty() ? label(index) : as_label(text::join(parts, " "));
}

}  // namespace gpudibs
