#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "platform/fork_guard.hpp"

namespace gpudibs::platform {

/// Remembers answers by key, for all threads and for forked children. The answers belong to an `epoch`, which
/// stands for whatever they depend on, and are dropped when one of another epoch is kept.
template <class Answer>
class Memo {
 public:
  /// The process's one Memo for this type. It is never destroyed, so threads may use it during the exit.
  static Memo& instance() {
    const ForkGuard guard;
    static Memo& memo = *new Memo;
    return memo;
  }

  std::optional<Answer> find(const std::string& epoch, const std::string& key) {
    const ForkGuard guard;
    const std::scoped_lock lock(mutex_);
    const auto found = answers_.find(key);
    return epoch == epoch_ && found != answers_.end() ? std::optional(found->second) : std::nullopt;
  }

  void keep(const std::string& epoch, const std::string& key, Answer answer) {
    const ForkGuard guard;
    const std::scoped_lock lock(mutex_);
    if (std::exchange(epoch_, epoch) != epoch) answers_.clear();
    answers_.insert_or_assign(key, std::move(answer));
  }

 private:
  std::mutex mutex_;
  std::string epoch_;
  std::map<std::string, Answer> answers_;
};

}  // namespace gpudibs::platform
