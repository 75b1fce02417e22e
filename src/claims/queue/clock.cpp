#include "claims/queue/clock.hpp"

#include <thread>

#include "claims/store/this_process.hpp"

namespace gpudibs::claims {
namespace {

class SystemClock final : public Clock {
 public:
  Time now() override { return record_time(); }
  Seconds elapsed() override { return std::chrono::steady_clock::now().time_since_epoch(); }
  void sleep(Seconds duration) override { std::this_thread::sleep_for(duration); }
};

}  // namespace

Clock& system_clock() {
  static constinit SystemClock clock;
  return clock;
}

}  // namespace gpudibs::claims
