#include "jobs/supervisor.hpp"

#include "base/strings.hpp"
#include "jobs/job_environment.hpp"
#include "jobs/supervise.hpp"
#include "platform/own_program.hpp"

namespace gpudibs::jobs {
namespace {

using platform::Child;
using platform::File;
using platform::Files;

constexpr Seconds start_timeout{30};

Error cannot_start(const std::string& why) {
  return Error("can't start the process that keeps the claim: " + why, "Check `ulimit -u` and `ulimit -n`");
}

bool says_ready(const File& channel) {
  const Options no_callbacks;
  for (platform::Deadline deadline(start_timeout, no_callbacks); !deadline.passed();) {
    if (!platform::wait_for_any({&channel}, deadline.next_check()).empty())
      return platform::receive(channel) == platform::Message{ready_word};
  }
  return false;
}

/// Calls `start` with the far end of a new channel before `files`. Nothing if the process does not answer as
/// a supervisor of this release, in which case it has touched none of them.
template <class Start>
std::optional<Child> try_start(File& channel, Files files, const Start& start) {
  File far_end;
  std::tie(channel, far_end) = platform::make_channel();
  files.insert(files.begin(), &far_end);
  Child process = start(files);
  far_end = File();
  if (says_ready(channel)) return process;
  process.kill();
  process.wait();
  return std::nullopt;
}

/// Opens `channel` to a supervisor that has `files`, and waits for its instructions.
Child start_supervisor(File& channel, const Files& files) {
  const std::vector<std::string> arguments{supervisor_protocol, std::to_string(files.size() + 1)};
  std::optional<Child> process;
  std::string failure = "it did not answer";
  const auto attempt = [&](const auto& start) {
    try {
      process = try_start(channel, files, start);
    } catch (const std::system_error& error) {
      failure = error.code().message();
    }
  };
  if (const std::optional<std::string> program = platform::find_gpudibs_program()) {
    attempt([&](const Files& all) {
      return platform::start_helper({*program, "supervise", arguments[0], arguments[1]}, all);
    });
  }
  if (!process)
    attempt([&](const Files& all) { return platform::fork_helper([&] { supervise(arguments); }, all); });
  if (!process) throw cannot_start(failure);
  return *process;
}

Files joined(Files first, const Files& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

void start_detached_supervisor(claims::RecordFile& claim, std::optional<int> pid, const Options& options) {
  const claims::Record& record = claim.record();
  const bool may_end_early = record.yields || record.deadline || record.idle_limit;
  const File output = may_end_early && record.kind == ClaimKind::job ? File::standard_error() : File();
  File channel;
  Child process = start_supervisor(channel, joined(output ? Files{&output} : Files(), claim.files()));
  const bool sent =
      platform::send(channel, {keep_word, pid ? std::to_string(*pid) : "",
                               source_for_child(options).value_or(""), output ? "output" : ""}) &&
      platform::send(channel, claim.describe());
  process.wait();  // it has gone on in a process of its own
  if (!sent || process.status() != 0) throw cannot_start("it could not fork");
  claim.set_owned(false);
}

void start_background_supervisor(const JobOrder& order, const JobFile& file) {
  File channel;
  Child process = start_supervisor(channel, {&file.file()});
  const bool sent = platform::send(channel, {submit_word}) && platform::send(channel, to_message(order));
  process.wait();
  if (!sent || process.status() != 0) throw cannot_start("it could not fork");
  platform::receive(channel);
}

Supervisor::Supervisor(claims::RecordFile& claim, const JobSpec& job, const File& log, const File& attempt,
                       const Journal& journal, const Options& options)
    : process_(start_supervisor(channel_, joined({&log, &attempt, &journal.file()}, claim.files()))) {
  // If it was killed meanwhile, `finish` finds that out.
  if (platform::send(channel_, {run_word, source_for_child(options).value_or("")}) &&
      platform::send(channel_, claim.describe()) && platform::send(channel_, to_message(job)))
    claim.set_owned(false);
}

void Supervisor::stop(platform::Signal signal) const {
  platform::send_if_room(channel_, {stop_word, std::to_string(static_cast<int>(signal))});
}

void Supervisor::report_memory(Bytes used) {
  if (used <= peak_) return;
  peak_ = used;
  platform::send_if_room(channel_, {peak_word, std::to_string(used)});
}

std::error_code Supervisor::finish() {
  const std::optional<platform::Message> answer = platform::receive(channel_);
  process_.wait();
  return {answer ? text::to_integer(answer->at(0)).value_or(0) : 0, std::generic_category()};
}

}  // namespace gpudibs::jobs
