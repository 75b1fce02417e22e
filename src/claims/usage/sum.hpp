#pragma once

#include <map>
#include <string>
#include <vector>

#include "claims/usage/entry.hpp"
#include "gpudibs/usage.hpp"

namespace gpudibs::claims {

/// Adds up the usage log by user. Time in which a user's jobs ran within the user's own hold counts once.
class UsageSum {
 public:
  /// Usage before `since`, which is in Unix milliseconds, is left out.
  explicit UsageSum(std::int64_t since) : since_(since) {}

  void add(const UsageEntry& entry);

  /// Each user's totals, the user with the most GPU time first.
  std::vector<UserUsage> finish();

 private:
  /// At `time`, a user's share of one GPU grows by `thousandths`, which is negative at a claim's end.
  struct Change {
    std::int64_t time;
    int thousandths;
    bool hold;
    double idle;  ///< the part of the claim's time in which it showed no work
  };

  struct User {
    UserUsage usage;
    std::map<std::uint32_t, std::vector<Change>> by_gpu;
  };

  std::int64_t since_;
  std::map<std::string, User> users_;
};

}  // namespace gpudibs::claims
