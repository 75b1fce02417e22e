#include "trial/report.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace gpudibs::trial {
namespace {

/// Parses a line of the form `  File "PATH", line 3 in FUNCTION`.
std::optional<Frame> parse_frame(std::string_view line) {
  constexpr std::string_view start = "  File \"";
  constexpr std::string_view middle = "\", line ";
  const std::size_t end = line.rfind(middle);
  if (!line.starts_with(start) || end == std::string_view::npos || end < start.size()) return std::nullopt;
  std::string_view rest = line.substr(end + middle.size());
  return Frame{std::string(line.substr(start.size(), end - start.size())),
               text::to_integer(text::take_until(rest, ' ')).value_or(0),
               std::string(text::line_after(rest, "in "))};
}

std::string one_line(std::string_view text) {
  return text::shorten(text::printable(text::trim(text::plain_text(text))), 400);
}

/// How a process ended that reported no exception, with its last words.
std::string describe_end(const platform::Ending& ending, Seconds limit) {
  if (!ending.status) return "it did not finish within " + format_duration(limit);
  const std::optional<std::string> signal =
      *ending.status > 128 ? platform::signal_name(platform::Signal{*ending.status - 128}) : std::nullopt;
  const std::string end = signal ? "Python was killed by " + *signal
                                 : text::format("Python exited with status {}", *ending.status);
  const std::vector<std::string_view> lines = text::words(ending.output, "\r\n");
  return lines.empty() ? end : text::format("{}, after printing \"{}\"", end, one_line(lines.back()));
}

}  // namespace

Result read_result(const platform::Ending& ending, Seconds limit) {
  Result result;
  Failure failure;
  std::set<std::string_view> keys;
  for (std::string_view value : text::words(ending.report, "\n")) {
    if (std::optional<Frame> frame = parse_frame(value)) failure.frames.push_back(std::move(*frame));
    const std::string_view key = text::take_until(value, '\t');
    keys.insert(key);
    if (key == "error") failure.message = one_line(value);
    if (key == "wrapper") failure.wrapper = one_line(value);
    if (key == "source") failure.source = one_line(value);
    if (key == "step") failure.step = one_line(value);
    if (key == "missing") failure.missing_module = one_line(value);
    if (key == "lacking") failure.lacking_file = value;
    if (key == "uses") failure.used_files.emplace_back(value);
    if (key == "library") result.libraries.emplace(value);
    if (key == "module") result.modules.emplace(value);
  }
  if (keys.contains("done")) return result;
  if (!keys.contains("started")) return {.not_started = describe_end(ending, limit)};
  failure.is_exception = keys.contains("error");
  failure.is_hang = !failure.is_exception && !ending.status;
  failure.is_systems = keys.contains("system");
  if (!failure.is_exception) failure.message = describe_end(ending, limit);
  result.failure = std::move(failure);
  return result;
}

bool wants_gpu(const Failure& failure) {
  if (!failure.is_exception || !failure.missing_module.empty()) return false;
  // A failed assertion has no message, so only its source shows that it tests for a GPU.
  const bool tests_for_gpu =
      failure.lacking_file.empty() &&
      text::contains_any(failure.source, {"cuda.is_available()", "cuda.device_count()", "_VISIBLE_DEVICES"});
  return tests_for_gpu ||
         text::contains_any(text::lower(failure.all_text()), {"0 active drivers",
                                                              "libcuda.so: cannot",
                                                              "libcuda.so.1: cannot",
                                                              "libcuda.so cannot",
                                                              "libnvidia-ml.so.1: cannot",
                                                              "no cuda gpu",
                                                              "no hip gpu",
                                                              "no gpu",
                                                              "no nvidia driver",
                                                              "no nvidia gpu",
                                                              "no cuda device",
                                                              "no cuda-capable device",
                                                              "cuda_error_no_device",
                                                              "cudaerrornodevice",
                                                              "driver version is insufficient",
                                                              "cuda driver library cannot be found",
                                                              "nvml shared library not found",
                                                              "driver not loaded",
                                                              "cuda is not available",
                                                              "cuda not available",
                                                              "gpu is required",
                                                              "requires a gpu",
                                                              "invalid device id"});
}

}  // namespace gpudibs::trial
