#pragma once

#include "claims/record.hpp"

namespace gpudibs::claims {

/// The sum of some claims on one GPU, to tell whether a waiter would fit beside them.
struct Load {
  Bytes memory = 0;
  bool whole = false;
  int claims = 0;

  void add(const Share& share) {
    memory += share.memory.value_or(0);
    whole = whole || !share.memory;
    ++claims;
  }

  [[nodiscard]] bool leaves_room(const Share& wanted) const {
    return claims == 0 || (!whole && wanted.spare && memory <= *wanted.spare);
  }
};

}  // namespace gpudibs::claims
