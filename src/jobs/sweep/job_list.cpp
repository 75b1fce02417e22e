#include <algorithm>
#include <cstdlib>

#include "base/errors.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "gpudibs/sweep.hpp"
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

void check_placeholders(const std::vector<GridAxis>& axes, const std::vector<std::string>& command) {
  std::vector<std::string_view> unused;
  for (const GridAxis& axis : axes) {
    if (std::ranges::count(unused, axis.name) > 0)
      throw InputError(text::format("--grid {} is given twice", text::printable(axis.name)));
    unused.push_back(axis.name);
  }
  for (const std::string& word : command) {
    fill_in(word, [&](std::string_view name) {
      std::erase(unused, name);
      return std::ranges::count(axes, name, &GridAxis::name) > 0 ? std::optional(name) : std::nullopt;
    });
  }
  if (!unused.empty())
    throw InputError(text::format("--grid {} is not used", text::printable(unused.front())),
                     text::format("Put {{{}}} in the command", text::printable(unused.front())));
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
  bool continued = false;
  for (std::string_view rest = decoded; !rest.empty();) {
    const std::string_view line = text::trim(text::take_until(rest, '\n'));
    if (!continued && (line.empty() || line.starts_with('#'))) continue;
    // A command that was pasted over several lines is one job.
    continued = line.ends_with(" \\") && !rest.empty();
    jobs.lines_ += line.substr(0, line.size() - (continued ? 1 : 0));
    if (continued) continue;
    if (++jobs.size_ > limit) throw too_many_jobs();
    jobs.line_ends_.push_back(static_cast<std::uint32_t>(jobs.lines_.size()));
  }
  if (jobs.size_ == 0) throw InputError("it has no commands");
  return jobs;
}

JobList JobList::from_file(const std::string& path, const Options& options) {
  const std::string name = platform::input_name(path);
  if (path.ends_with(".py")) {
    throw InputError(name + " is a program, not a file of commands",
                     text::format("Write `python {}` in one, or use --grid", name));
  }
  const std::optional<std::string> machine = saved_source(options);
  if (machine && platform::is_same_input(path, *machine))
    throw InputError(name + " can't be both the saved machine and the jobs",
                     "Put one of them in a file of its own");
  const std::string content = platform::read_input(path, largest_job_file, "a job file", options);
  JobList jobs = with_context(name, [&] { return from_lines(content); });
  const std::string_view base = platform::base_name(path);
  if (path != "-" && !path.starts_with("/dev/"))
    jobs.folder_ += '-' + text::printable(base.substr(0, base.rfind('.')));
  return jobs;
}

JobList JobList::from_grid(std::vector<GridAxis> axes, std::vector<std::string> command) {
  if (command.empty()) throw InputError("a grid needs a command, after --");
  check_placeholders(axes, command);
  JobList jobs;
  jobs.size_ = 1;
  for (const GridAxis& axis : axes) {
    if (axis.values.empty())
      throw InputError(text::format("--grid {} has no values", text::printable(axis.name)));
    if (axis.values.size() > limit / jobs.size_) throw too_many_jobs();
    jobs.size_ *= axis.values.size();
  }
  jobs.folder_ += text::format("-{:06x}", text::hash(text::join(command, "\n")) % (1U << 24U));
  jobs.axes_ = std::move(axes);
  jobs.pattern_ = std::move(command);
  return jobs;
}

std::vector<std::string_view> JobList::values(std::size_t index) const {
  std::vector<std::string_view> chosen(axes_.size());
  for (std::size_t axis = axes_.size(); axis-- > 0; index /= axes_[axis].values.size())
    chosen[axis] = axes_[axis].values[index % axes_[axis].values.size()];
  return chosen;
}

std::vector<std::string> JobList::command(std::size_t index) const {
  if (pattern_.empty()) return {"/bin/sh", "-c", command_line(index)};
  const std::vector<std::string_view> chosen = values(index);
  std::vector<std::string> words;
  words.reserve(pattern_.size());
  for (const std::string& word : pattern_) {
    words.push_back(fill_in(word, [&](std::string_view name) {
      const auto axis =
          static_cast<std::size_t>(std::ranges::find(axes_, name, &GridAxis::name) - axes_.begin());
      return axis < chosen.size() ? std::optional(chosen[axis]) : std::nullopt;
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
  const std::vector<std::string_view> chosen = values(index);
  std::vector<std::string> parts;
  parts.reserve(chosen.size());
  for (std::size_t axis = 0; axis < chosen.size(); ++axis)
    parts.push_back(text::format("{}={}", axes_[axis].name, chosen[axis]));
  return text::shorten(text::printable(parts.empty() ? command_line(index) : text::join(parts, " ")), 200);
}

}  // namespace gpudibs
