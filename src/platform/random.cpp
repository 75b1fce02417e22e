#include "platform/random.hpp"

#include <unistd.h>

#include <atomic>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "platform/deadline.hpp"

namespace gpudibs::platform {

std::uint64_t random_number() {
  static constinit std::atomic<unsigned> calls = 0;
  const unsigned call = ++calls;
  // The address differs between containers in which the pid and the clock could agree.
  return text::hash(text::format("{} {} {} {}", Clock::now().time_since_epoch().count(), ::getpid(),
                                 static_cast<const void*>(&call), call));
}

std::string random_id() {
  return text::format("{:010x}", random_number() >> 24U);
}

}  // namespace gpudibs::platform
