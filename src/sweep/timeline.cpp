#include "sweep/timeline.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace gpudibs::sweeps {
namespace {

constexpr double margin = 130;
constexpr double plot_width = 840;
constexpr double lane_height = 16;
constexpr double letter_width = 6.1;
constexpr std::size_t fewest_letters = 8;
constexpr double longest_pause = 60;
constexpr std::array<std::string_view, 3> outcomes{"done", "failed", "interrupted"};

std::string xml_escaped(std::string_view printable) {
  std::string escaped;
  for (const char c : printable)
    escaped +=
        c == '<' || c == '>' || c == '&' ? text::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  return escaped;
}

std::string axis(double span, double bottom) {
  std::string marks;
  for (int tick = 0; tick <= 4; ++tick) {
    marks += text::format(
        "<path d='M{0} 24V{1}' stroke='#ddd'/><text x='{0}' y='{2}' text-anchor='middle'>{3}</text>\n",
        margin + (plot_width * tick / 4), bottom, bottom + 16, format_duration(Seconds(span * tick / 4)));
  }
  for (std::size_t i = 0; i < outcomes.size(); ++i)
    marks += text::format("<text x='{0}' y='16' class='{1}'>■ {1}</text>\n",
                          margin + (70 * static_cast<double>(i)), outcomes.at(i));
  return marks;
}

struct Bar {
  double start, end;  // in seconds
  std::string_view gpu;
  std::size_t number;  // the job's number; 0 for several jobs too short to draw apart
  JobState state;
};

std::vector<Bar> bars_of(const std::vector<Attempt>& attempts) {
  std::vector<Bar> bars;
  for (const auto& [number, outcome] : attempts) {
    const double start = Seconds(outcome.started.value_or(outcome.ended).time_since_epoch()).count();
    for (const std::string_view gpu : text::words(outcome.gpus, ","))
      bars.push_back({start, start + std::max(outcome.duration().count(), 0.0), gpu, number,
                      std::min(state_of(outcome), JobState::interrupted)});
  }
  return bars;
}

/// Sorts the bars, and shifts them to start at 0 and skip long pauses. Returns when the last one ends.
double close_gaps(std::vector<Bar>& bars) {
  std::ranges::sort(bars, {}, &Bar::start);
  double shift = 0;
  double end = 0;
  for (Bar& bar : bars) {
    if (bar.start - shift > end + longest_pause) shift = bar.start - end;
    bar.start -= shift;
    bar.end -= shift;
    end = std::max(end, bar.end);
  }
  return end;
}

/// The rows of one GPU. Jobs that shared the GPU get a row each.
using Lanes = std::vector<std::vector<Bar>>;

void add_to_lanes(Lanes& lanes, const Bar& bar, double pixel) {
  // Bars may overlap a little, since a job's end is noted a moment after its GPU is free again.
  auto lane = std::ranges::find_if(
      lanes, [&](const std::vector<Bar>& one) { return one.back().end <= bar.start + 0.02; });
  if (lane == lanes.end()) lane = lanes.emplace(lane);
  if (!lane->empty() && lane->back().state == bar.state && bar.end - lane->back().start < 2 * pixel) {
    lane->back() = {lane->back().start, bar.end, bar.gpu, 0, bar.state};
  } else {
    lane->push_back(bar);
  }
}

}  // namespace

std::string draw_timeline(const std::vector<Attempt>& attempts, const JobList& jobs) {
  std::vector<Bar> bars = bars_of(attempts);
  const double span = std::max(close_gaps(bars), 0.001);
  const double pixel = span / plot_width;
  std::map<std::pair<std::size_t, std::string_view>, Lanes>
      by_gpu;  // shorter labels first, so 2 is before 10
  for (const Bar& bar : bars) add_to_lanes(by_gpu[{bar.gpu.size(), bar.gpu}], bar, pixel);

  std::string body;
  double y = 28;
  for (const auto& [gpu, lanes] : by_gpu) {
    body += text::format("<text x='{}' y='{}' text-anchor='end'>GPU {}</text>\n", margin - 8, y + 12,
                         xml_escaped(gpu.second));
    for (const std::vector<Bar>& lane : lanes) {
      for (const Bar& bar : lane) {
        const std::string title =
            bar.number == 0
                ? "several jobs"
                : text::format("job {}, {}: {}", bar.number, format_duration(Seconds(bar.end - bar.start)),
                               xml_escaped(jobs.name(bar.number - 1)));
        body += text::format(
            "<rect class='{}' x='{:.1f}' y='{}' width='{:.1f}' height='{}'><title>{}</title></rect>\n",
            to_string(bar.state), margin + (bar.start / pixel), y,
            std::max(1.0, ((bar.end - bar.start) / pixel) - 1), lane_height - 2, title);
        const auto letters = static_cast<std::size_t>((bar.end - bar.start) / pixel / letter_width);
        if (bar.number != 0 && letters >= fewest_letters) {
          body += text::format("<text class='name' x='{:.1f}' y='{}'>{}</text>\n",
                               margin + (bar.start / pixel) + 3, y + 11,
                               xml_escaped(text::shorten(jobs.name(bar.number - 1), letters - 1)));
        }
      }
      y += lane_height;
    }
    y += 6;
  }
  return text::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
      "font-size='12' style='background:#fff'>\n"
      "<style>.done{{fill:#3b7dd8}}.failed{{fill:#d6452f}}.interrupted{{fill:#999}}"
      ".name{{fill:#fff;font:10px monospace;pointer-events:none}}</style>\n{}{}</svg>\n",
      margin + plot_width + 30, y + 24, axis(span, y), body);
}

}  // namespace gpudibs::sweeps
