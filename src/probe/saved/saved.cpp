#include "probe/saved/saved.hpp"

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "json/read_snapshot.hpp"
#include "platform/encoding.hpp"
#include "platform/input.hpp"
#include "vendors/nvidia/smi/parse.hpp"

namespace gpudibs {
namespace {

constexpr std::size_t saved_machine_limit = 64_MiB;

/// The text from the start of a JSON snapshot, past any prompts. Nothing if nvidia-smi's output comes first.
std::optional<std::string_view> find_snapshot(std::string_view content) {
  while (!(content = text::trim(content)).empty()) {
    if (content.starts_with('{') && text::trim(content.substr(1, 200)).starts_with('"')) return content;
    if (smi::starts_output(text::trim(text::take_until(content, '\n')))) break;
  }
  return std::nullopt;
}

ProbeResult parse_saved(std::string content) {
  content = text::plain_text(platform::decode_text(std::move(content)));
  if (const std::optional<std::string_view> snapshot = find_snapshot(content))
    return json::read_snapshot(*snapshot);
  return smi::parse_output(content);
}

}  // namespace

ProbeResult read_saved(const std::string& path, const Options& options) {
  if (path == demo_machine) {
    ProbeResult demo{example_machine()};
    demo.warn(Warning::Area::source, {"this is the built-in example machine, not yours"});
    return demo;
  }
  std::string content = platform::read_input(path, saved_machine_limit, "a saved machine", options);
  const std::string name = platform::input_name(path);
  try {
    return with_context(name, [&] { return parse_saved(std::move(content)); });
  } catch (const DriverError& error) {
    throw DriverError(name + " is a saved driver error: " + error.cause(), error.remedy());
  }
}

Machine parse_machine(std::string_view content) {
  return parse_saved(std::string(content)).machine;
}

}  // namespace gpudibs
