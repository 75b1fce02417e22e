#include "base/format.hpp"
#include "base/strings.hpp"
#include "commands.hpp"
#include "gpudibs/version.hpp"
#include "help.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::string_view closing_sections = R"(.SH VALUES
A SIZE is like 20G, 1.5GiB, 512M or 50% of usable memory. Units are binary in any spelling.
A time T is like 90 (seconds), 30s, 10m, 2h or 7d.
.SH ENVIRONMENT
.TP
.B CUDA_VISIBLE_DEVICES
Nothing outside it is picked or handed to a job.
.TP
.B GPUDIBS_DIR
The claims folder; /dev/shm/gpudibs by default.
.TP
.B GPUDIBS_USER
Who you are, in a container.
.TP
.B GPUDIBS_SITE
The file of house rules; /etc/gpudibs.json by default.
.TP
.B GPUDIBS_DEVICE
The device policy at the start: cpu, gpu or gpu:N.
.TP
.B GPUDIBS_FROM
A saved machine, as with \-\-from.
.TP
.B GPUDIBS_DRIVER_TIMEOUT
How long the driver may take; 30 seconds by default.
.TP
.B GPUDIBS_IMPORT_TIMEOUT
How long an import by check or doctor may take; 3 minutes by default.
.TP
.B GPUDIBS_SYSROOT
Where sys/, proc/meminfo, dev/ and etc/gpudibs.json are looked up.
.TP
.B NO_COLOR
Turns colour off.
.SH EXIT STATUS
0 yes, 1 no, 2 bad usage or input, 3 the driver is broken. run has codes of its own.)";

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '-' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string entries(std::span<const Option> options) {
  std::string lines;
  for (const Option& option : options)
    lines += text::format(".TP\n.B {}\n{}\n", roff(spelling(option)), roff(option.help));
  return lines;
}

int run_manual(const Invocation& /*invocation*/) {
  std::string page = text::format(
      ".TH GPUDIBS 1 \"\" \"gpudibs {}\"\n.SH NAME\ngpudibs \\- {}\n.SH SYNOPSIS\n.B gpudibs\n[COMMAND] "
      "[OPTIONS]\n",
      version, tagline);
  for (const Task& task : tasks()) {
    page += text::format(".SH {}\n", text::upper(task.heading));
    for (const Subcommand* command : task.commands) {
      const OptionGroups options = option_groups(*command);
      page +=
          text::format(".SS {} {}\n{}\n{}{}", roff(command->name), roff(command->synopsis),
                       roff(description_of(*command)), entries(options.most_used), entries(options.others));
    }
  }
  print(page + ".SH REQUEST\n" + entries(request_flags()) + ".SH OPTIONS FOR EVERY COMMAND\n" +
        entries(common_options()) + std::string(closing_sections));
  return exit_yes;
}

}  // namespace

/// Prints the manual page, which the build installs as gpudibs(1).
constexpr Subcommand manual_command{
    .name = "manual", .description = "Prints the manual page, for man.", .run = run_manual};

}  // namespace gpudibs::cli
