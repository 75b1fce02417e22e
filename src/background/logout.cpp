#include "background/logout.hpp"

#include "base/strings.hpp"
#include "platform/capture.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"

namespace gpudibs::background {
namespace {

/// Whether logind kills this user's processes at logout. Asks logind itself, since the default of
/// KillUserProcesses is compiled into logind, and shows in no file.
bool kills_at_logout(const std::string& user) {
  const std::optional<std::string> busctl = platform::find_program("busctl");
  if (!busctl) return false;
  const Options silent;
  platform::Deadline deadline(Seconds(2), silent);
  const platform::Output answer = platform::capture(
      {*busctl, "get-property", "org.freedesktop.login1", "/org/freedesktop/login1",
       "org.freedesktop.login1.Manager", "KillUserProcesses", "KillOnlyUsers", "KillExcludeUsers"},
      deadline, "logind");
  // busctl prints a line for each property, such as `b true`, `as 1 "alice"` or `as 0`.
  const std::vector<std::string_view> lines = text::words(answer.text, "\n");
  if (answer.status != 0 || lines.size() != 3) return false;
  const auto names_user = [&](std::string_view list) { return text::contains(list, '"' + user + '"'); };
  if (names_user(lines[2]) || (user == "root" && lines[2] == "as 0")) return false;
  return lines[1] == "as 0" ? lines[0] == "b true" : names_user(lines[1]);
}

}  // namespace

LogoutPlan plan_for_logout() {
  const std::string group = platform::control_group("name=systemd");
  const bool in_session = text::contains(group, "/session-");
  if (!in_session && !text::contains(group, "/user@")) return {};
  const std::string user = platform::user_name(platform::own_uid());
  const bool lingers = platform::exists(platform::system_path("var/lib/systemd/linger/" + user));
  // In a login session, logind's settings decide. Otherwise we run under the user's systemd service manager,
  // which ends at the last logout unless `loginctl enable-linger` was run.
  if (in_session ? !kills_at_logout(user) : lingers) return {};
  const std::optional<std::string> run = platform::find_program("systemd-run");
  if (lingers && run) return {.wrapper = {*run, "--user", "--scope", "--quiet", "--collect", "--"}};
  return {.warning =
              "systemd will end this job when you log out. To keep jobs, run `loginctl enable-linger` once, "
              "before you submit them"};
}

}  // namespace gpudibs::background
