#include "background/notify.hpp"

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "claims/record.hpp"
#include "gpudibs/json.hpp"
#include "jobs/command.hpp"
#include "jobs/log_pipe.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"

namespace gpudibs::background {
namespace {

using platform::File;

constexpr Seconds notifier_time{30};

/// A private file with this content and no name, open at its start. Unlike a pipe, it can't fill up, or end
/// a process that a notifier leaves behind to deliver its mail. Throws std::system_error.
File nameless_file(std::string_view content) {
  const std::string path = (std::filesystem::temp_directory_path() / ("gpudibs-" + random_id())).string();
  const File created = File::open(path, File::Mode::create);
  if (!created) throw std::system_error(created.error());
  const std::error_code error = created.write(content);
  File file = File::open(path, File::Mode::read_write);
  platform::remove_file(path);
  if (error || !file) throw std::system_error(error ? error : file.error());
  return file;
}

/// The notifier's exit status. Nothing if it had to be killed.
std::optional<int> await_notifier(platform::Child notifier, const Options& options) {
  const File exit = platform::watch_process(notifier.pid());
  const auto end = [&] {
    notifier.kill_group();
    notifier.wait();
  };
  try {
    for (platform::Deadline deadline(notifier_time, options); !notifier.status() && !deadline.passed();) {
      platform::wait_for_any({&exit}, deadline.next_check());
      deadline.tick("the command of --notify");
    }
  } catch (...) {
    end();
    throw;
  }
  const std::optional<int> status = notifier.status();
  if (!status) end();
  return status;
}

/// One printable line that says how a job or a sweep ended.
std::string message_about(const Job& job) {
  // The line may be sent anywhere, so it leaves out the command's arguments, which can hold secrets.
  std::string name = claims::command_label(jobs::without_assignments(job.command));
  if (job.progress) name = platform::base_name(job.dir);
  std::string line =
      text::format("{} {}{}({}) on {}: {}", job.progress ? "sweep" : "job", job.id, job.id.empty() ? "" : " ",
                   job.label.empty() ? name : job.label, platform::host_name(),
                   describe_state(job.state, job.progress ? std::nullopt : job.exit_status));
  if (job.started && job.ended) line += " after " + format_duration(*job.ended - *job.started);
  if (job.cause || !job.note.empty()) {
    line += "; " + (job.cause ? job.cause->line : job.note);
  } else if (job.progress) {
    line += text::format("; {} of {} done", job.progress->done, text::count_of(job.progress->total, "job"));
  }
  return text::shorten(text::printable(line), 400);
}

}  // namespace

std::optional<std::string> notify(const std::string& command, const Job& job, const Options& options) {
  try {
    const File input = nameless_file(to_json(job, -1) + '\n');
    const File output = nameless_file("");
    const std::optional<int> status =
        await_notifier(platform::start_job({"/bin/sh", "-c", command},
                                           {{"GPUDIBS_MESSAGE", message_about(job)}}, output, &input),
                       options);
    if (status == 0) return std::nullopt;
    if (!status) return "the command of --notify was killed after " + format_duration(notifier_time);
    const std::string said = jobs::end_of_file(output, 200);
    return text::format("the command of --notify exited with {}{}{}", *status, said.empty() ? "" : ": ",
                        text::printable(text::trim(said)));
  } catch (const std::system_error& error) {
    return "can't run the command of --notify: " + error.code().message();
  }
}

}  // namespace gpudibs::background
