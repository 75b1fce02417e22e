#include "supervisor/output.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace gpudibs::supervisor {
namespace {

using text::contains_any;

/// How many lines a dying program may still print after its error. torchrun's summary has about 30.
constexpr std::size_t most_lines_after = 60;

/// Whether a line reports running out of GPU memory. Libraries word that differently, but each names a failed
/// allocation, and a GPU or a GPU library.
bool says_out_of_gpu_memory(std::string_view line) {
  std::string letters = text::lower(line);
  std::erase_if(letters, [](char c) { return !text::is_letter(c); });
  return contains_any(letters, {"outofmemory", "oomwhen", "failedtoallocate", "allocfailed",
                                "errormemoryallocation"}) &&
         contains_any(letters, {"cuda", "gpu", "hipout", "hiperror", "hipmalloc", "hipblas", "cublas",
                                "cudnn", "cufft", "cusolver", "cusparse", "cupy", "nccl", "mpsbackend",
                                "resourceexhausted", "requestedbuffer", "oomwhen", "allocatedsofar"}) &&
         !contains_any(letters, {"cpuallocator", "devicecpu"});
}

/// The line without the `[rank0]: ` that torch.distributed puts before each line of a traceback.
std::string_view without_rank(std::string_view line) {
  const std::size_t end = line.find("]: ");
  return line.starts_with("[rank") && end != std::string_view::npos ? line.substr(end + 3) : line;
}

/// The positions of the lines that end a traceback: the first that is not indented, after a frame.
std::vector<std::size_t> exceptions_in(const std::vector<std::string_view>& lines) {
  std::vector<std::size_t> found;
  bool in_frames = false;
  bool ignored = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string_view line = without_rank(lines[at]);
    if (line.starts_with(' ')) {
      in_frames = in_frames || line.starts_with("  File \"");
    } else if (std::exchange(in_frames, false)) {
      if (!std::exchange(ignored, false)) found.push_back(at);
    } else if (line.starts_with("Exception ignored")) {
      ignored = true;
    }
  }
  return found;
}

}  // namespace

LastWords read_last_words(std::string_view output) {
  const std::string plain = text::plain_text(output);
  const std::vector<std::string_view> lines = text::words(plain, "\n");
  std::vector<std::size_t> exceptions = exceptions_in(lines);
  if (!exceptions.empty() && lines.size() - exceptions.back() > most_lines_after) exceptions.clear();
  // The exception of a launcher such as torchrun only says that its worker failed.
  while (exceptions.size() > 1 &&
         contains_any(lines[exceptions.back()], {"ChildFailedError", "CalledProcessError"}))
    exceptions.pop_back();

  LastWords words;
  const std::size_t from =
      exceptions.empty() ? lines.size() - std::min<std::size_t>(lines.size(), 20) : exceptions.back();
  if (!exceptions.empty()) words.exception = text::shorten(text::printable(without_rank(lines[from])), 200);
  for (std::size_t at = from; at < lines.size(); ++at) {
    // With no traceback, ordinary output after an out-of-memory line means that the job recovered from it.
    const bool goes_on =
        exceptions.empty() && at + 1 < lines.size() && !lines[at].starts_with(' ') &&
        !contains_any(text::lower(lines[at]), {"error", "fail", "abort", "terminat", "cuda", "nccl"});
    words.out_of_gpu_memory = (words.out_of_gpu_memory && !goes_on) || says_out_of_gpu_memory(lines[at]);
    words.ending.append(lines[at]) += '\n';
  }
  return words;
}

}  // namespace gpudibs::supervisor
