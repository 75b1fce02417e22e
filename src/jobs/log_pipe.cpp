#include "jobs/log_pipe.hpp"

#include "base/format.hpp"
#include "jobs/job_file.hpp"
#include "model/machine.hpp"
#include "platform/process.hpp"

namespace gpudibs::jobs {

LogPipe::LogPipe(const std::string& path, Progress& progress)
    : log_(platform::File::open(path, platform::File::Mode::append)), progress_(progress) {
  if (!log_) throw cannot_write(path, log_.error());
  if (log_.info().size > 0) log_.try_write("\ngpudibs: running it again\n");
  progress.log_start = log_.info().size;
}

void LogPipe::start_writer() {
  const std::string cat = platform::find_program("cat").value_or("/bin/cat");
  progress_.log_writer = platform::identify_process(platform::start_job({cat}, {}, log_, &pipe_.read).pid());
}

void LogPipe::tend_writer() {
  if (progress_.log_writer.pid == 0) return;
  const std::optional<int> status = platform::Child(progress_.log_writer.pid).status();
  if (!status) return;
  progress_.log_writer = {};
  try {
    if (status != 0) start_writer();
  } catch (const std::system_error& error) {
    add_note("the rest of the output is lost: " + error.code().message());
    pipe_.read = platform::File();
  }
}

void LogPipe::drain(Seconds patience) {
  const platform::Instant end = platform::after(patience);
  for (tend_writer(); progress_.log_writer.pid != 0 && platform::SteadyClock::now() < end; tend_writer()) {
    const platform::File ended = platform::watch_process(progress_.log_writer.pid);
    platform::wait_for_any({&ended}, ended ? end : platform::after(Seconds(0.002)));
  }
}

std::string LogPipe::last_output() const {
  return end_of_file(log_, 64_KiB, progress_.log_start);
}

void LogPipe::add_note(const std::string& note) const {
  log_.try_write(text::format("gpudibs: {}\n", note));
}

std::string end_of_file(const platform::File& file, std::size_t size, std::uint64_t start) {
  std::string end(size, '\0');
  end.resize(file.read_at(std::max(start, minus(file.info().size, size)), end).count);
  return end;
}

}  // namespace gpudibs::jobs
