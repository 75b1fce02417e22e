#include "gpudibs/status.hpp"

#include <array>

#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "status_table.hpp"
#include "terminal.hpp"
#include "watch.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array status_options{watch_option, interval_option, json_option};

int run_status(const Invocation& invocation) {
  const bool watching = invocation.has("watch");
  std::vector<std::string> warned;
  const auto frame = [&] {
    const Status now = status(invocation.options());
    const bool redrawn = watching && !invocation.has("json") && is_terminal(Stream::out);
    if (!redrawn && now.machine.warnings != warned) warn(warned = now.machine.warnings);
    if (invocation.has("json")) return to_json(now, watching ? -1 : 2);
    return status_table(now, columns(Stream::out), redrawn);
  };
  if (watching) watch(invocation, frame);
  print(frame());
  return exit_yes;
}

}  // namespace

constexpr Command status_command{
    .name = "status",
    .synopsis = "[OPTIONS]",
    .summary = "show the GPUs, who uses them, and which a pick would take (the default)",
    .options = status_options,
    .run = run_status};

}  // namespace gpudibs::cli
