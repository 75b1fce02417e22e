// Decides whether a file of a build is up to date, and how many compilers may run.

#include "toolchain/remake.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/build.hpp"
#include "platform/environment.hpp"
#include "platform/file.hpp"
#include "platform/memory.hpp"
#include "platform/path.hpp"
#include "platform/per_process.hpp"

namespace gpudibs {
namespace {

/// About what nvcc takes for a source with torch's headers and templates for a few types.
constexpr Bytes memory_of_compiler = 4_GiB;

/// One of a limited number of turns to run a compiler, held for the object's lifetime.
class Turn {
 public:
  explicit Turn(int limit) {
    std::unique_lock lock(shared_.mutex);
    shared_.freed.wait(lock, [&] { return shared_.taken < std::max(limit, 1); });
    ++shared_.taken;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::scoped_lock lock(shared_.mutex);
    --shared_.taken;
    shared_.freed.notify_all();
  }

 private:
  struct Shared {
    std::mutex mutex;
    std::condition_variable freed;
    int taken = 0;
  };
  Shared& shared_ = platform::per_process<Shared>();
};

/// A hash of a recipe and of the times of its inputs. Nothing if an input is missing, or is newer than
/// `start`.
std::optional<std::string> fingerprint(const std::string& output, std::string recipe, Time start) {
  const std::vector<std::string> inputs = toolchain::read_dependencies(output + ".d");
  for (const std::string& input : inputs) {
    const std::optional<platform::FileInfo> info = platform::file_info(input);
    if (!info || info->modified > start) return std::nullopt;
    recipe += text::format("\n{} {}", info->modified.time_since_epoch().count(), info->size);
  }
  if (inputs.empty() || !platform::exists(output)) return std::nullopt;
  return std::to_string(text::hash(recipe));
}

}  // namespace

std::vector<std::string> toolchain::read_dependencies(const std::string& path) {
  const std::string content = platform::read_file(path, 64_MiB).value_or("");
  std::vector<std::string> words(1);
  for (std::size_t at = std::min(content.find(": "), content.size()) + 1; at < content.size(); ++at) {
    const std::string_view pair = std::string_view(content).substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      words.back() += content[++at];
    } else if (pair == "\\\n" || content[at] == ' ' || content[at] == '\n') {
      words.emplace_back();
    } else {
      words.back() += content[at];
    }
  }
  std::erase(words, "");
  return words;
}

void toolchain::write_dependencies(const std::string& path, const std::string& target,
                                   const std::vector<std::string>& files) {
  const auto escaped = [](const std::string& file) {
    std::string word;
    for (const char c : file) {
      if (c == ' ' || c == '#') word += '\\';
      word.append(c == '$' ? 2 : 1, c);
    }
    return word;
  };
  std::string rule = escaped(target) + ':';
  for (const std::string& file : files) rule += ' ' + escaped(file);
  if (const std::error_code error = platform::write_file(path, rule + '\n'))
    throw Error(text::format("can't write {}: {}", text::printable(path), error.message()));
}

int compiler_jobs() {
  if (const std::optional<std::string> given = platform::get_nonempty_env("MAX_JOBS")) {
    const int jobs = text::to_integer(*given).value_or(0);
    if (jobs < 1) throw InputError(text::format("MAX_JOBS: {} is not a number from 1", text::quote(*given)));
    return jobs;
  }
  const Bytes processors = std::max(std::thread::hardware_concurrency(), 1U);
  return static_cast<int>(
      std::clamp<Bytes>(platform::spare_memory().value_or(0) / memory_of_compiler, 1, processors));
}

bool remake(const std::string& output, const std::string& recipe, int jobs,
            const std::function<bool()>& make) {
  const std::string stamp = output + ".made";
  const std::optional<std::string> before = fingerprint(output, recipe, Time::max());
  if (before && platform::read_file(stamp) == before) return true;
  platform::remove_file(stamp);
  const Turn turn(jobs);
  const Time start = std::chrono::system_clock::now();
  if (!make()) return false;
  // Without a stamp, the file is only made again.
  if (const std::optional<std::string> after = fingerprint(output, recipe, start))
    static_cast<void>(platform::write_file(stamp, *after));
  return true;
}

}  // namespace gpudibs
