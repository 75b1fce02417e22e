#include "fit/filter.hpp"

#include <memory>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "fit/gpu_code.hpp"
#include "platform/path.hpp"

namespace gpudibs {

BinaryFilter binary_filter(const Request& request, const Options& options) {
  if (request.binaries.empty()) return nullptr;
  struct Known {
    std::vector<std::pair<std::string, binary::Target>> targets;
    std::optional<std::optional<int>> release;  // the driver's CUDA release, looked up on first use
  };
  const auto known = std::make_shared<Known>();
  for (const std::string& target : request.binaries)
    known->targets.emplace_back(text::printable(platform::base_name(target)),
                                read_files_in_use(target, options));
  return [known](const Machine& machine, const Device& gpu) -> std::optional<std::string> {
    if (!known->release) known->release = loadable_release(machine);
    for (const auto& [name, target] : known->targets) {
      const Judgement judgement = judge_on(target, gpu, known->release.value_or(std::nullopt));
      if (judgement.fit == Fit::wont_run)
        return text::format("{} won't run there: {}", name, judgement.with_remedy());
    }
    return std::nullopt;
  };
}

}  // namespace gpudibs
