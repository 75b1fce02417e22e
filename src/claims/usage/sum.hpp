#pragma once

#include <map>
#include <string>
#include <vector>

#include "claims/usage/entry.hpp"
#include "gpudibs/usage.hpp"

namespace gpudibs::claims {

/// Adds up entries for each user. A user's jobs run within that user's holds, so that time counts once.
class UsageSum {
 public:
  /// What lies before `since`, in Unix milliseconds, is left out.
  explicit UsageSum(std::int64_t since) : since_(since) {}

  void add(const UsageEntry& entry);

  /// The most GPU time first.
  std::vector<UserUsage> finish();

 private:
  /// From this time on, the user has so many more thousandths of a GPU.
  struct Change {
    std::int64_t time;
    int thousandths;
    bool hold;
  };

  struct User {
    UserUsage usage;
    std::map<std::uint32_t, std::vector<Change>> by_gpu;
  };

  std::int64_t since_;
  std::map<std::string, User> users_;
};

}  // namespace gpudibs::claims
