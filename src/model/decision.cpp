#include "gpudibs/decision.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "model/machine.hpp"

namespace gpudibs {

std::string picked_labels(const Decision& decision, std::string_view separator) {
  const auto label_of = [](const Picked& one) { return label(one.device.index, one.device.slice); };
  return text::join(transformed(decision.picked, label_of), separator);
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
