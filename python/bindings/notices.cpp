#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "bindings.hpp"
#include "platform/per_process.hpp"
#include "platform/process.hpp"

namespace gpudibs::python {
namespace {

/// Carries warnings from the C++ threads that watch claims to the Python thread that logs them.
class NoticeQueue {
 public:
  /// Adds a message. `std::nullopt` tells the logging thread to exit.
  void put(std::optional<std::string> sentence) {
    const std::scoped_lock lock(mutex_);
    sentences_.push_back(std::move(sentence));
    filled_.notify_one();
  }

  std::optional<std::string> take() {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [&] { return !sentences_.empty(); });
    std::optional<std::string> sentence = std::move(sentences_.front());
    sentences_.pop_front();
    return sentence;
  }

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<std::optional<std::string>> sentences_;
};

/// The queue that this process's claims share, for as long as one of them lasts. The GIL guards it.
struct SharedNoticeQueue {
  std::weak_ptr<NoticeQueue> queue;
};

}  // namespace

std::function<void(const std::string&)> notice_logger() {
  std::weak_ptr<NoticeQueue>& shared = platform::per_process<SharedNoticeQueue>().queue;
  std::shared_ptr<NoticeQueue> writer = shared.lock();
  if (!writer) {
    const auto queue = std::make_shared<NoticeQueue>();
    // The deleter tells the logging thread to exit, except in a forked child. The child has no such thread,
    // and may have copied the queue while its mutex was locked.
    shared = writer = {queue.get(), [queue, owner = platform::own_pid()](NoticeQueue* ended) {
                         if (owner == platform::own_pid()) ended->put(std::nullopt);
                       }};
    const nb::object take = nb::cpp_function([queue] {
      const std::optional<std::string> sentence = [&] {
        const GilRelease released;
        return queue->take();
      }();
      return sentence ? to_python(*sentence) : nb::none();
    });
    call_python(load_own_module("_claims").attr("log_notices"), take);
  }
  return [writer](const std::string& sentence) { writer->put(sentence); };
}

}  // namespace gpudibs::python
