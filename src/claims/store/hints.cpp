#include "claims/store/hints.hpp"

#include <unistd.h>

#include <mutex>

#include "claims/store/record_file.hpp"
#include "model/machine.hpp"
#include "platform/per_process.hpp"

namespace gpudibs::claims {
namespace {

Topic hint_topic() {
  return {.prefix = "hint-", .lifetime = Seconds(60), .has_bell = false};
}

/// It lasts as long as the process. The next caller of the same user removes the file.
struct OwnHint {
  std::mutex mutex;
  std::optional<RecordFile> posting;
};

std::vector<Share> shares_of(const Decision& decision) {
  std::vector<Share> shares;
  shares.reserve(decision.picked.size());
  for (const Picked& picked : decision.picked) shares.push_back({key_of(picked.device)});
  return shares;
}

}  // namespace

void count_hints(ClaimsByGpu& by_gpu, const Folder& folder, const std::vector<std::string>& names) {
  auto& own = platform::per_process<OwnHint>();
  const std::scoped_lock lock(own.mutex);
  std::vector<std::string> others = names;
  if (own.posting) std::erase(others, own.posting->name());
  for (const Record& hint : read_all_live(folder, hint_topic(), others)) {
    for (const Share& share : hint.gpus) ++by_gpu[share.gpu].hints;
  }
}

bool has_hint() {
  auto& own = platform::per_process<OwnHint>();
  const std::scoped_lock lock(own.mutex);
  return own.posting.has_value();
}

bool renew_hint(const FolderLocation& place, const Decision& decision) {
  auto& own = platform::per_process<OwnHint>();
  const std::scoped_lock lock(own.mutex);
  if (!own.posting || own.posting->place() != place || own.posting->record().gpus != shares_of(decision))
    return false;
  own.posting->refresh();
  return true;
}

void leave_hint(const FolderLocation& place, const Decision& decision) {
  auto& own = platform::per_process<OwnHint>();
  const std::scoped_lock lock(own.mutex);
  own.posting.emplace(
      place, hint_topic(),
      Record{.gpus = shares_of(decision), .process = platform::identify_process(::getpid()), .since = now()});
}

}  // namespace gpudibs::claims
