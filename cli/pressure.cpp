#include "gpudibs/pressure.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "terminal.hpp"
#include "watch.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::size_t history_length = 24;
constexpr std::size_t users_named = 3;

constexpr std::array pressure_options{
    Option{"below", "RATIO", "exit 1 if a GPU has less than this share free: 0.1 or 10%"},
    watch_option,
    interval_option,
    json_option,
};

/// The recent readings of each GPU's used share of memory, oldest first, keyed by the GPU's label.
using History = std::map<std::string, std::deque<std::optional<double>>>;

double parse_ratio(std::string_view word) {
  const bool percent = word.ends_with('%');
  if (const auto number = text::to_decimal(word.substr(0, word.size() - (percent ? 1 : 0))))
    return percent ? *number / 100 : *number;
  throw InputError(text::quote(word) + " is not a ratio", "Write 0.1 or 10%");
}

std::string sparkline(const std::deque<std::optional<double>>& ratios) {
  constexpr std::array<std::string_view, 8> steps{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string line(history_length - ratios.size(), ' ');
  for (const std::optional<double>& ratio : ratios)
    line += ratio ? steps.at(std::min<std::size_t>(7, static_cast<std::size_t>(*ratio * 8))) : "?";
  return line;
}

std::string line_for(const GpuPressure& gpu, const History& history) {
  const std::string name = label(gpu.device.index, gpu.device.slice);
  const std::string start = text::format("GPU {:<3} ", name);
  if (!gpu.memory)
    return start + (gpu.device.problems.empty() ? "memory unknown" : gpu.device.problems.front());
  const Style style = gpu.under_pressure ? Style::red : Style::green;
  return start + text::format("{}  {:5.1f}% free  {} of {}{}",
                              history.empty() ? bar(gpu.memory->used_ratio(), 10, style)
                                              : paint(sparkline(history.at(name)), style),
                              gpu.memory->free_ratio() * 100, right(format_size(gpu.memory->free_bytes), 9),
                              format_size(gpu.memory->total_bytes), gpu.under_pressure ? "  LOW" : "");
}

std::string largest_users(const Device& device) {
  std::string lines;
  for (std::size_t i = 0; i < std::min(users_named, device.processes.size()); ++i) {
    const Process& process = device.processes[i];
    lines += text::format("\n        {}  pid {}",
                          right(process.memory ? format_size(*process.memory) : "unknown", 9),
                          process.pid ? std::to_string(*process.pid) : "unknown");
    if (process.name) lines += "  " + text::shorten(*process.name, 30);
    if (process.user) lines += " (" + *process.user + ')';
  }
  return lines.empty() ? "\n        the driver lists no process" : lines;
}

std::string render(const PressureReport& report, const History& history) {
  const auto lines_of = [&](const GpuPressure& gpu) {
    return line_for(gpu, history) + (gpu.under_pressure && gpu.memory ? largest_users(gpu.device) : "");
  };
  return text::join(transformed(report.gpus, lines_of), "\n");
}

void remember(History& history, const PressureReport& report) {
  for (const GpuPressure& gpu : report.gpus) {
    auto& ratios = history[label(gpu.device.index, gpu.device.slice)];
    if (ratios.size() == history_length) ratios.pop_front();
    ratios.push_back(gpu.memory ? std::optional(gpu.memory->used_ratio()) : std::nullopt);
  }
}

int run_pressure(const Invocation& invocation) {
  const std::optional<double> below = invocation.parsed("below", parse_ratio);
  const bool json = invocation.has("json");
  const PressureReport first = pressure(below, invocation.options());
  warn(first.warnings);
  History history;
  if (invocation.has("watch")) {
    watch(invocation, [&] {
      const PressureReport report = pressure(below, invocation.options());
      remember(history, report);
      return json ? to_json(report, -1) : render(report, history);
    });
  }
  print(json ? to_json(first) : render(first, history));
  return std::ranges::any_of(first.gpus, &GpuPressure::under_pressure) ? exit_no : exit_yes;
}

}  // namespace

constexpr Subcommand pressure_command{
    .name = "pressure",
    .synopsis = "[OPTIONS]",
    .summary = "show how much memory each GPU has left",
    .description =
        "With --below it is a health probe: it exits 1, and names the largest users, if a GPU has too little "
        "free or its memory is unknown.",
    .options = pressure_options,
    .run = run_pressure};

}  // namespace gpudibs::cli
