#include "gpudibs/features.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/build_features.hpp"
#include "gpudibs/json.hpp"
#include "progress.hpp"
#include "terminal.hpp"

GPUDIBS_EMBED_FEATURES();

namespace gpudibs::cli {
namespace {

constexpr std::array features_options{
    Option{"require", "LIST", "exit 1 unless all of these are on: CUDA,CPU_AVX2"}, json_option};

std::string render(const std::vector<Feature>& features) {
  std::size_t width = 0;
  for (const Feature& feature : features) width = std::max(width, text::width(to_string(feature)));
  const auto line_of = [&](const Feature& feature) {
    return paint(left(to_string(feature), width), feature.enabled ? Style::green : Style::dim) + "  " +
           feature.detail;
  };
  return text::join(transformed(features, line_of), "\n");
}

std::vector<Feature> list(const Invocation& invocation) {
  if (invocation.operands.size() > 1) throw InputError("features takes one file");
  if (invocation.operands.empty()) return feature_list(invocation.options());
  ProgressLine progress;
  return feature_list_of(invocation.operands.front(), progress.attached_to(invocation.options()));
}

int run_features(const Invocation& invocation) {
  const std::vector<Feature> features = list(invocation);
  std::vector<std::string> missing;
  const std::string required = text::upper(text::join(invocation.values("require"), ","));
  for (const std::string_view name : text::words(required, ", ")) {
    const Feature feature = find_feature(features, name);
    if (!feature.enabled)
      missing.push_back(text::format("{} is {}: {}", name, to_string(feature.state()), feature.detail));
  }
  print(invocation.has("json") ? to_json(features) : render(features));
  for (const std::string& message : missing) say(message);
  return missing.empty() ? exit_yes : exit_no;
}

}  // namespace

constexpr Subcommand features_command{.name = "features",
                                      .synopsis = "[FILE] [OPTIONS]",
                                      .summary = "list what is usable here, or what FILE was built with",
                                      .description =
                                          "FILE can be a library, a program, a wheel, a folder, or the name "
                                          "of an installed Python package. It is not loaded.",
                                      .options = features_options,
                                      .takes = Takes::operands,
                                      .run = run_features};

}  // namespace gpudibs::cli
