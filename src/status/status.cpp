#include "gpudibs/status.hpp"

#include <future>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "claims/queue/user_queue.hpp"
#include "claims/rules/conduct.hpp"
#include "claims/store/folder_store.hpp"
#include "claims/store/machine_state.hpp"
#include "claims/store/record_status.hpp"
#include "claims/store/this_process.hpp"
#include "doctor/environment.hpp"
#include "json/read_snapshot.hpp"
#include "model/machine.hpp"
#include "platform/capture.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "platform/uptime.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

void describe_processes(Machine& machine) {
  for (Device* device : candidates(machine)) {
    for (Process& process : device->processes) {
      const int pid = process.pid.value_or(0);
      const auto info = platform::is_local_gpu_process(pid) ? platform::process_info(pid) : std::nullopt;
      if (!info) continue;
      process.started = platform::started_at(*info);
      const std::string command = claims::command_label(platform::command_of(pid));
      process.command = command.empty() ? info->name : command;
    }
  }
}

void add_conduct(Machine& machine, const claims::Records& live) {
  if (machine.origin == Origin::live) describe_processes(machine);
  const auto find_descent = [&](int pid) {
    const bool is_local = machine.origin == Origin::live && platform::is_local_gpu_process(pid);
    return is_local ? claims::descent_of(pid) : claims::Descent();
  };
  for (std::string& warning : claims::review_conduct(machine, live, find_descent, platform::uptime()))
    machine.warnings.push_back(std::move(warning));
}

/// The part of a Status that `state` alone gives: not the live queue, nor warnings that need further checks.
Status status_of_state(const MachineState& state) {
  const Machine& machine = state.probed.machine;
  Status status{.machine = machine,
                .queue = state.probed.saved.queue,
                .next_pick = select(machine, {}, state.context(claims::Purpose::pick)),
                .time = state.probed.saved_at.value_or(platform::to_time_of_day(platform::uptime())),
                .host = machine.origin == Origin::live ? platform::host_name() : state.probed.saved.host};
  for (const claims::Record& claim : state.claims)
    status.claims.push_back(claims::claim_status(claim, machine));
  return status;
}

/// Runs `gpudibs status --json` on another host through ssh. Throws Error if no status comes back.
Status ask_host(const std::string& name, Seconds timeout) {
  if (name.empty() || name.starts_with('-')) throw InputError("it is not the name of a host");
  const std::optional<std::string> ssh = platform::find_program("ssh");
  if (!ssh) throw Error("there is no ssh on PATH");
  const Options no_callbacks;
  platform::Deadline deadline(timeout, no_callbacks);
  // A shell that ssh starts for a command seldom has the user's own programs on its PATH.
  const platform::Output output =
      platform::capture({*ssh, "-T", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes", name,
                         R"(sh -c 'PATH=$PATH:$HOME/.local/bin exec gpudibs status --json')"},
                        deadline, name);
  if (!output.status) throw Error("no answer within " + format_duration(timeout));
  // The JSON may follow login banners and warnings.
  const std::size_t start = ('\n' + output.text).find("\n{\n");
  if (output.status != 0 || start == std::string::npos) {
    const std::vector<std::string_view> lines = text::words(output.text, "\r\n");
    throw Error(lines.empty() ? text::format("ssh ended with {}", *output.status)
                              : text::shorten(text::printable(lines.back()), 200));
  }
  MachineState state{unmasked(json::read_snapshot(std::string_view(output.text).substr(start)))};
  state.probed.machine.warnings = state.probed.saved.machine.warnings;
  state.claims = claims::saved_records(state.probed);
  return status_of_state(state);
}

}  // namespace

Status status(const Options& options) {
  const MachineState state = read_machine_state(Needs::all(), options);
  const Machine& machine = state.probed.machine;
  Status status = status_of_state(state);
  if (state.folder_error) status.machine.warnings.push_back(*state.folder_error);
  for (const Finding& caveat : claim_caveats(machine))
    status.machine.warnings.push_back(to_string(Problem{caveat.evidence, caveat.remedy}));
  if (machine.devices.empty() || state.folder_error) return status;
  add_conduct(status.machine, state.claims);
  claims::FolderStore store(state.probed);
  const Seconds now = platform::uptime();
  const std::vector<WaiterStatus> queue =
      claims::queue_status(claims::all_waiters(store, state.claims, now),
                           claims::read_all(store, claims::RecordKind::head), state.claims, machine, now);
  status.queue.insert(status.queue.end(), queue.begin(), queue.end());
  return status;
}

std::vector<HostStatus> status_of_hosts(const std::vector<std::string>& names, Seconds timeout) {
  std::vector<std::future<Status>> answers = transformed(names, [&](const std::string& name) {
    return std::async(std::launch::async, ask_host, name, timeout);
  });
  std::vector<HostStatus> hosts;
  for (std::size_t at = 0; at < names.size(); ++at) {
    HostStatus& host = hosts.emplace_back(HostStatus{text::printable(names[at])});
    try {
      host.status = answers[at].get();
    } catch (const Error& error) {
      host.error = error.what();
    }
  }
  return hosts;
}

}  // namespace gpudibs
