#include "model/job_table.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"

namespace gpudibs {
namespace {

/// Splits a job's shell line into words, but keeps an option with its value, as in `--seed 5`. A job's label
/// is made of the parts that not all jobs share, and `5` alone would say little.
std::vector<std::string> parts_of(std::string_view line) {
  std::vector<std::string> parts;
  bool takes_value = false;
  for (const std::string_view word : text::words(line)) {
    const bool is_option = word.starts_with('-') && !text::to_number(word);
    if (takes_value && !is_option) {
      parts.back() += ' ' + std::string(word);
    } else {
      parts.emplace_back(word);
    }
    takes_value = is_option && !text::contains(word, "=");
  }
  return parts;
}

std::string as_label(const std::string& words) {
  return text::shorten(text::printable(words), 200);
}

}  // namespace

InputError too_many_jobs() {
  return InputError{text::format("the sweep has more than {} jobs, the limit", JobList::limit)};
}

void JobTable::add_line(std::string_view line) {
  if (++size > JobList::limit) throw too_many_jobs();
  lines.append(line) += '\n';
  line_ends.push_back(static_cast<std::uint32_t>(lines.size()));
  if (size > 1 && common_parts.empty()) return;
  std::vector<std::string> parts = parts_of(line);
  std::ranges::sort(parts);
  if (size == 1) common_parts = parts;
  std::erase_if(common_parts,
                [&](const std::string& part) { return !std::ranges::binary_search(parts, part); });
}

bool is_axis_name(std::string_view name) {
  const auto allowed = [](char c) {
    return text::is_letter(c) || text::is_digit(c) || c == '_' || c == '-' || c == '.';
  };
  return !name.empty() && (text::is_letter(name.front()) || name.front() == '_') &&
         std::ranges::all_of(name, allowed);
}

std::string fill_in(std::string_view word, const ValueOf& value_of) {
  std::string filled;
  for (std::size_t close = word.find('}'); close != std::string_view::npos; close = word.find('}')) {
    const std::size_t open = word.rfind('{', close);
    const std::string_view name =
        open == std::string_view::npos ? "" : word.substr(open + 1, close - open - 1);
    const std::string_view before = word.substr(0, open);
    std::size_t used = close + 1;
    if (!is_axis_name(name) || before.ends_with('$')) {
      filled += word.substr(0, used);
    } else if (before.ends_with('{') && word.substr(used).starts_with('}')) {
      filled += text::format("{}{}}}", before, name);
      ++used;
    } else if (const std::optional<std::string_view> value = value_of(name)) {
      filled += text::format("{}{}", before, *value);
    } else {
      throw InputError(text::format("the command has {{{0}}}, but there is no --grid {0}=VALUES", name),
                       text::format("For the text itself, write {{{{{0}}}}}", name));
    }
    word.remove_prefix(used);
  }
  return filled + std::string(word);
}

std::vector<std::string> fill_pattern(const JobTable& table, std::size_t index, std::string_view dir) {
  if (table.growing) {
    std::vector<std::string> command = table.pattern;
    command.push_back(std::to_string(index + 1));
    return command;
  }
  const ValueOf value_of = [&](std::string_view name) -> std::optional<std::string_view> {
    for (const JobTable::Parameter& parameter : table.parameters) {
      if (parameter.axis.name == name) return parameter.value(index);
    }
    return name == dir_placeholder ? std::optional(dir) : std::nullopt;
  };
  return transformed(table.pattern, [&](const std::string& word) { return fill_in(word, value_of); });
}

JobList::JobList(JobTable table) : table_(std::make_shared<const JobTable>(std::move(table))) {}

std::size_t JobList::size() const {
  return table_->size;
}

const std::vector<std::string>& JobList::warnings() const {
  return table_->warnings;
}

const std::string& JobList::default_folder() const {
  return table_->folder;
}

std::vector<std::pair<std::string, std::string>> JobList::parameters(std::size_t index) const {
  return transformed(table_->parameters, [&](const JobTable::Parameter& parameter) {
    return std::pair(parameter.axis.name, parameter.value(index));
  });
}

std::vector<std::string> JobList::command(std::size_t index) const {
  if (!table_->lines.empty()) return {"bash", "-c", command_line(index)};
  return fill_pattern(*table_, index, "{dir}");
}

std::string JobList::command_line(std::size_t index) const {
  if (!table_->lines.empty()) {
    index %= table_->size;  // a one-job list rebuilt from an old journal gives its job for any index
    const std::size_t start = index == 0 ? 0 : table_->line_ends.at(index - 1);
    return table_->lines.substr(start, table_->line_ends.at(index) - start - 1);
  }
  return text::join(transformed(command(index), text::shell_quote), " ");
}

std::string JobList::label(std::size_t index) const {
  if (table_->growing) return text::format("call {}", index + 1);
  std::vector<std::string> parts;
  for (const auto& [axis, value] : parameters(index)) parts.push_back(text::format("{}={}", axis, value));
  return as_label(parts.empty() ? command_line(index) : text::join(parts, " "));
}

std::string JobList::name(std::size_t index) const {
  std::vector<std::string> parts = parts_of(table_->lines.empty() ? "" : command_line(index));
  std::erase_if(
      parts, [&](const std::string& part) { return std::ranges::binary_search(table_->common_parts, part); });
  for (const JobTable::Parameter& parameter : table_->parameters) {
    if (parameter.varies) parts.push_back(parameter.axis.name + '=' + parameter.value(index));
  }
  return parts.empty() ? label(index) : as_label(text::join(parts, " "));
}

}  // namespace gpudibs
