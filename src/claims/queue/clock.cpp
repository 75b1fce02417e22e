#include "claims/queue/clock.hpp"

#include <thread>

#include "platform/uptime.hpp"

namespace gpudibs::claims {
namespace {

class SystemClock final : public Clock {
 public:
  Seconds now() override { return platform::uptime(); }
  void sleep(Seconds duration) override { std::this_thread::sleep_for(duration); }
};

}  // namespace

Clock& system_clock() {
  static constinit SystemClock clock;
  return clock;
}

}  // namespace gpudibs::claims
