#include "gpudibs/pick.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr Option format_option{"format", "visible|device|index|uuid|env",
                               "print a value for CUDA_VISIBLE_DEVICES (the default), cuda:N, nvidia-smi's "
                               "index, the UUID, or NAME=value lines for env(1)"};

constexpr std::array pick_options{
    format_option,
    Option{"explain", "", "say why each GPU was picked or passed over, on standard error"},
    Option{"fallback", "",
           "with no GPU, print a mask that hides all (cpu for --format device), warn, and exit 0"},
    json_option,
};

std::string name_of(const Device& device, std::string_view format) {
  std::string index = label(device.index, device.slice);
  if (format == "index") return index;
  if (format == "uuid") {
    if (device.uuid) return *device.uuid;
    throw InputError(text::format("the UUID of GPU {} is unknown", index),
                     "`nvidia-smi -q -x` and `gpudibs snapshot` save UUIDs");
  }
  if (const std::optional<std::string> name = device_string(device)) return *name;
  throw NoDeviceError(text::format("GPU {} has no cuda:N in this environment", index),
                      "Put `gpudibs pick` in CUDA_VISIBLE_DEVICES");
}

std::string render(const Decision& decision, std::string_view format) {
  if (format == "visible") return visible_devices(decision);
  if (format == "device" && !decision) return "cpu";
  std::vector<std::string> parts;
  if (format == "env") {
    for (const auto& [name, value] : environment(decision))
      parts.push_back(text::format("{}={}", name, value));
    return text::join(parts, "\n");
  }
  for (const Picked& picked : decision.picked) parts.push_back(name_of(picked.device, format));
  return text::join(parts, ",");
}

Decision decide(const Invocation& invocation, bool with_ordinals) {
  try {
    return (with_ordinals ? pick : pick_for_child)(invocation.request(), invocation.options());
  } catch (const DriverError& error) {
    if (!invocation.has("fallback")) throw;
    return {.summary = error.what()};
  }
}

int run_pick(const Invocation& invocation) {
  invocation.refuse_together("json", "format");
  const std::string format = invocation.value("format").value_or("visible");
  if (std::ranges::count(text::split(format_option.value, '|'), format) == 0) {
    throw InputError(text::format("--format: {} is not one of {}", text::quote(format), format_option.value));
  }
  const bool json = invocation.has("json");
  const bool fallback = invocation.has("fallback");

  const Decision decision = decide(invocation, json || format == "device");
  warn(decision.warnings);
  if (!decision && fallback) {
    warn({"falling back to the CPU: " + explain(decision)});
  } else if (invocation.has("explain") || (!decision && !json)) {
    say(explain(decision));
  }
  if (json) {
    print(to_json(decision));
  } else if (decision || fallback) {
    print(render(decision, format));
  }
  return decision || fallback ? exit_yes : exit_no;
}

}  // namespace

constexpr Subcommand pick_command{.name = "pick",
                                  .synopsis = "[REQUEST] [OPTIONS]",
                                  .summary = "print the best GPUs, for CUDA_VISIBLE_DEVICES",
                                  .description =
                                      "Prints the GPUs that best meet the request, best first, as a value "
                                      "for CUDA_VISIBLE_DEVICES: numbers where they are certain, else UUIDs. "
                                      "It claims nothing. If too few fit, it says why and exits 1.",
                                  .options = pick_options,
                                  .most_used = "count mem idle format explain",
                                  .takes_request = true,
                                  .run = run_pick};

}  // namespace gpudibs::cli
