#include "claims/store/hints.hpp"

#include <mutex>

#include "base/transformed.hpp"
#include "model/machine.hpp"
#include "platform/per_process.hpp"
#include "platform/uptime.hpp"

namespace gpudibs::claims {
namespace {

/// The file that tells other processes which GPUs `auto_cuda` has just chosen for this one. This process
/// leaves the file behind when it ends, and the user's next pick of GPUs removes it.
struct OwnHint {
  std::mutex mutex;
  std::unique_ptr<PublishedRecord> hint;
};

}  // namespace

Records others_hints(Store& store) {
  Records hints = read_all(store, RecordKind::hint);
  auto& own = platform::per_process<OwnHint>();
  const std::scoped_lock lock(own.mutex);
  if (own.hint) std::erase_if(hints, [&](const Record& hint) { return hint.id == own.hint->record().id; });
  return hints;
}

void count_hints(ClaimsByGpu& by_gpu, const Records& hints) {
  for (const Record& hint : hints) {
    for (const Share& share : hint.gpus) ++by_gpu[share.gpu].hints;
  }
}

void leave_hint(FolderStore& store, const Decision& decision) {
  const auto gpus = transformed(decision.picked, [](const Picked& one) { return Share{key_of(one.device)}; });

  auto& own = platform::per_process<OwnHint>();
  const std::scoped_lock lock(own.mutex);
  if (own.hint && own.hint->record().gpus == gpus && file_of(*own.hint).location() == store.location()) {
    own.hint->refresh();
    return;
  }
  try {
    const Record hint{.gpus = gpus,
                      .process = platform::identify_process(platform::own_pid()),
                      .since = platform::uptime()};
    own.hint = store.publish(RecordKind::hint, hint, "");
  } catch (const Error&) {
    own.hint.reset();
  }
}

}  // namespace gpudibs::claims
