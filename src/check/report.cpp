// The text that `gpudibs check` prints, and the names of its verdicts.

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/names.hpp"
#include "base/strings.hpp"
#include "fit/compatibility.hpp"

namespace gpudibs {
namespace {

std::string_view in_words(Fit fit) {
  return Names<Fit, 7>{"verdict",
                       {"runs natively", "runs after JIT compilation", "partly covered", "won't run",
                        "no GPU code", "unknown", "won't load"}}
      .of(fit);
}

/// One line for each GPU's verdict. Consecutive GPUs of the same model share a line.
std::string verdict_lines(const std::vector<CheckedGpu>& gpus) {
  const auto alike = [](const CheckedGpu& a, const CheckedGpu& b) {
    return a.name == b.name && a.compute_capability == b.compute_capability && a.gfx == b.gfx;
  };
  std::string lines;
  for (auto first = gpus.begin(); first != gpus.end();) {
    std::vector<std::string> indices;
    auto next = first;
    for (; next != gpus.end() && alike(*first, *next); ++next)
      indices.push_back(std::to_string(next->index.value_or(0)));
    const std::string capability =
        first->compute_capability ? to_string(*first->compute_capability) : first->gfx.value_or("?");
    const std::string who =
        first->index ? text::format("GPU {} ({}, {})", text::join(indices, ","),
                                    first->name.value_or("unknown"), capability)
                     : text::format("a GPU of {} {}", first->gfx ? "target" : "capability", capability);
    lines += text::format("\n  {}: {}: {}", who, in_words(first->fit), first->detail);
    first = next;
  }
  return lines;
}

std::string load_lines(const LoadReport& load) {
  const char* basis = load.tried ? "tried" : "predicted";
  if (load.verdict == LoadVerdict::not_checked) return "\n  loading was not checked: " + load.detail;
  if (load.verdict == LoadVerdict::loads) return text::format("\n  loads ({}): {}", basis, load.detail);
  return text::format("\n  won't load ({}): {}\n  {}", basis, load.detail,
                      load.remedy.empty() ? "no remedy is known to work" : "→ " + load.remedy);
}

}  // namespace

bool CheckReport::ok() const {
  return load.verdict != LoadVerdict::wont_load &&
         std::ranges::count(gpus, Fit::wont_run, &CheckedGpu::fit) == 0;
}

std::string explain(const CheckReport& report) {
  std::vector<Images> images;
  std::set<std::string> amd_targets;
  for (const CheckedFile& file : report.files) {
    images.insert(images.end(), file.images.begin(), file.images.end());
    amd_targets.insert(file.amd_targets.begin(), file.amd_targets.end());
  }
  std::string code = describe_code(images);
  if (!amd_targets.empty())
    code += text::format("{}AMD code for {}", code.empty() ? "" : " and ",
                         text::join({amd_targets.begin(), amd_targets.end()}, " "));
  std::string lines = text::format("{}: {}", report.target, code.empty() ? "no GPU code" : code);
  if (report.files.size() > 1) lines += text::format(", in {} files", report.files.size());
  if (report.build_reason) lines += "\n  " + *report.build_reason;
  if (report.built_for_torch) lines += "\n  built for torch " + *report.built_for_torch;
  std::vector<CheckedGpu> judged = report.gpus;
  std::erase_if(
      judged, [](const CheckedGpu& gpu) { return gpu.fit == Fit::no_gpu_code || gpu.fit == Fit::wont_load; });
  lines += verdict_lines(judged) + load_lines(report.load);
  if (!report.missing_cpu_features.empty())
    lines += "\n  this CPU lacks what it was compiled for: " + text::join(report.missing_cpu_features, ", ");
  return lines;
}

}  // namespace gpudibs
