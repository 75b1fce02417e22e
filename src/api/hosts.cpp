// Other machines' status, through the user's own ssh.

#include <future>

#include "api/machine_state.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "claims/store/record_status.hpp"
#include "json/read_snapshot.hpp"
#include "platform/capture.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

/// Throws Error.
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
  // Banners and warnings come first.
  const std::size_t start = ('\n' + output.text).find("\n{\n");
  if (output.status != 0 || start == std::string::npos) {
    const std::vector<std::string_view> lines = text::words(output.text, "\r\n");
    throw Error(lines.empty() ? text::format("ssh ended with {}", *output.status)
                              : text::shorten(text::printable(lines.back()), 200));
  }
  MachineState state{unmasked(json::read_snapshot(std::string_view(output.text).substr(start)))};
  state.probed.machine.origin = Origin::saved;
  state.probed.machine.warnings = state.probed.saved.warnings;
  state.claims = claims::saved_records(state.probed);
  return status_of_state(state);
}

}  // namespace

std::vector<HostStatus> status_of_hosts(const std::vector<std::string>& names, Seconds timeout) {
  std::vector<std::future<Status>> answers;
  answers.reserve(names.size());
  for (const std::string& name : names)
    answers.push_back(std::async(std::launch::async, ask_host, name, timeout));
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
