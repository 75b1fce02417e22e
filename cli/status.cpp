#include "gpudibs/status.hpp"

#include <array>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "platform/path.hpp"
#include "status_table.hpp"
#include "terminal.hpp"
#include "watch.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array status_options{
    Option{"processes", "", "list each GPU's processes too", 'p'},
    Option{"host", "NAME",
           "show these hosts in one table, through ssh; several --from do that for saved machines"},
    Option{"timeout", "T", "how long to wait for a host (default 10s)"},
    Option{"prometheus", "", "print metrics for node_exporter's text file collector"},
    watch_option,
    interval_option,
    json_option};

std::vector<HostStatus> read_hosts(const Invocation& invocation) {
  std::vector<std::string> names;
  for (const std::string& list : invocation.values("host")) {
    for (const std::string_view name : text::words(list, ", ")) names.emplace_back(name);
  }
  names.insert(names.end(), invocation.operands.begin(), invocation.operands.end());
  std::vector<HostStatus> hosts =
      status_of_hosts(names, invocation.parsed("timeout", parse_duration).value_or(Seconds(10)));
  Options options = invocation.options();
  for (const std::string& file : invocation.values("from")) {
    options.from = file;
    hosts.push_back({text::printable(platform::base_name(file)), status(options)});
  }
  return hosts;
}

/// The text of `gpudibs status` at one moment, and the warnings that go with it.
struct Frame {
  std::string text;
  std::vector<std::string> warnings;
  bool answered = true;
};

Frame frame_of_hosts(const Invocation& invocation, int indent) {
  const std::vector<HostStatus> hosts = read_hosts(invocation);
  const bool json = invocation.has("json");
  Frame frame{json ? to_json(hosts, indent) : hosts_table(hosts, columns(Stream::out)), {}, false};
  for (const HostStatus& host : hosts) {
    if (!host.status) continue;
    const Status& found = *host.status;
    frame.answered = true;
    for (const std::string& warning : found.machine.warnings)
      frame.warnings.push_back(host.name + ": " + warning);
    if (!json && invocation.has("processes"))
      frame.text += "\n\n" + host.name + ":\n" + processes_table(found, columns(Stream::out));
  }
  return frame;
}

Frame frame_of_machine(const Invocation& invocation, int indent) {
  const Status now = status(invocation.options());
  if (invocation.has("json")) return {to_json(now, indent), now.machine.warnings};
  if (invocation.has("prometheus")) return {std::string(text::trim(to_prometheus(now))), {}};
  const std::string processes =
      invocation.has("processes") ? "\n\n" + processes_table(now, columns(Stream::out)) : "";
  return {status_table(now, columns(Stream::out)) + processes, now.machine.warnings};
}

int run_status(const Invocation& invocation) {
  if (!invocation.has("host")) invocation.refuse_operands();
  for (const char* other : {"json", "watch", "host", "processes"})
    invocation.refuse_together("prometheus", other);
  const bool several = invocation.has("host") || invocation.values("from").size() > 1;
  if (several && invocation.has("prometheus")) throw InputError("--prometheus is for one machine");
  const bool watching = invocation.has("watch");
  const bool redrawn = watching && !invocation.has("json") && is_terminal(Stream::out);
  Frame last;
  const auto draw = [&] {
    const Frame frame = (several ? frame_of_hosts : frame_of_machine)(invocation, watching ? -1 : 2);
    if (!redrawn && frame.warnings != last.warnings) warn(frame.warnings);
    last = frame;
    if (!redrawn) return frame.text;
    std::string screen = frame.text;
    for (const std::string& warning : frame.warnings)
      screen += '\n' + paint(wrap("Warning: " + warning, 0, columns(Stream::out)), Style::yellow);
    return screen;
  };
  if (watching) watch(invocation, draw);
  print(draw());
  return last.answered ? exit_yes : exit_no;
}

}  // namespace

constexpr Subcommand status_command{
    .name = "status",
    .synopsis = "[OPTIONS] [--host NAME...]",
    .summary = "show the GPUs, who uses them, and which a pick would take (the default)",
    .options = status_options,
    .most_used = "watch processes host json",
    .takes = Takes::operands,
    .run = run_status};

}  // namespace gpudibs::cli
