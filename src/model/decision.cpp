#include "gpudibs/decision.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "model/machine.hpp"

namespace gpudibs {

std::string picked_labels(const Decision& decision, std::string_view separator) {
  std::vector<std::string> labels;
  labels.reserve(decision.picked.size());
  for (const Picked& picked : decision.picked)
    labels.push_back(label(picked.device.index, picked.device.slice));
  return text::join(labels, separator);
}

std::string explain(const Decision& decision) {
  std::size_t title_width = 0;
  for (const Picked& one : decision.picked) title_width = std::max(title_width, title(one.device).size());
  for (const PassedOver& one : decision.passed_over)
    title_width = std::max(title_width, title(one.device).size());

  std::string lines = decision.summary;
  const auto add = [&](const Device& device, std::string_view verdict, const std::string& detail) {
    lines += text::format("\n  {:<{}}  {:<11}  {}", title(device), title_width, verdict, detail);
  };
  for (const Picked& one : decision.picked) add(one.device, "picked", one.detail);
  for (const PassedOver& one : decision.passed_over) add(one.device, to_string(one.reason), one.detail);
  return lines;
}

}  // namespace gpudibs
