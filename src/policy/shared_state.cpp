#include "policy/shared_state.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <new>
#include <thread>

#include "base/strings.hpp"
#include "platform/fork_guard.hpp"
#include "platform/process_wide.hpp"
#include "platform/thread.hpp"

namespace gpudibs::policy {

/// The device of one live Claim, in a linked list (newest first) that all copies of the library in a process
/// share. Each copy owns the entries that it added.
struct ClaimEntry {
  ClaimEntry* next;
  std::uint64_t signature;
  std::thread::id thread;
  std::array<char, 32> device;
};

namespace {

/// What all copies of the library in a process share. The copies may be of different releases, so the struct
/// holds only plain data, starts as zeros, and may only grow at its end.
struct State {
  std::atomic<Packed> process_policy;
  std::atomic<Packed (*)()> ask_hook;
  std::atomic<bool> locked;  // a spin lock for the members below
  std::atomic<bool> has_thread_key;
  platform::ThreadKey thread_key;
  std::uint64_t choice_signature;
  char* choice;  // from malloc: the chosen device and its warnings, joined by `separator`
  ClaimEntry* claims;
  Shortfall shortfall;  // of `choice`
  std::atomic<std::uint32_t> generation;
};
static_assert(sizeof(State) <= platform::process_wide_size);

constexpr char separator = '\x1F';
constexpr Packed is_set = Packed{1} << 32U;
constexpr Packed wants_gpu = Packed{1} << 33U;
constexpr Packed has_idx = Packed{1} << 34U;
constexpr Packed wants_xpu = Packed{1} << 35U;

State& shared() {
  return *static_cast<State*>(platform::process_wide_block());
}

/// Holds the shared state's spin lock for its lifetime. A fork waits until the lock is free.
class Locked {
 public:
  Locked() {
    while (state.locked.exchange(true)) std::this_thread::yield();
  }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { state.locked = false; }

  State& state = shared();

 private:
  platform::ForkGuard guard_;
};

std::optional<Placement> stored_choice(const State& state, const std::string& signature) {
  if (state.choice == nullptr || state.choice_signature != text::hash(signature)) return std::nullopt;
  const std::vector<std::string_view> parts = text::split(state.choice, separator);
  return Placement{{std::string(parts.front())}, {parts.begin() + 1, parts.end()}, state.shortfall};
}

void replace_choice(State& state, char* choice) {
  std::free(std::exchange(state.choice, choice));
}

}  // namespace

Packed pack(const DevicePolicy& policy) {
  return is_set | (policy.gpu ? wants_gpu : 0) | (policy.idx ? has_idx : 0) | (policy.xpu ? wants_xpu : 0) |
         static_cast<std::uint32_t>(policy.idx.value_or(0));
}

std::optional<DevicePolicy> current() {
  const State& state = shared();
  Packed packed = state.has_thread_key ? platform::thread_value(state.thread_key) : 0;
  if (auto* const ask = state.ask_hook.load(); ask != nullptr && packed == 0) packed = ask();
  if (packed == 0) packed = state.process_policy;
  if (packed == 0) return std::nullopt;
  return DevicePolicy{(packed & wants_gpu) != 0,
                      (packed & has_idx) != 0 ? std::optional(static_cast<int>(packed)) : std::nullopt,
                      (packed & wants_xpu) != 0};
}

void set_for_process(const DevicePolicy& policy) {
  const Locked locked;
  locked.state.process_policy = pack(policy);
  ++locked.state.generation;
  if (locked.state.choice != nullptr && std::string_view(locked.state.choice).starts_with("cpu"))
    replace_choice(locked.state, nullptr);
}

std::uint32_t generation() {
  return shared().generation;
}

Packed exchange_thread_override(Packed policy) {
  const Locked locked;
  if (!locked.state.has_thread_key) locked.state.thread_key = platform::make_thread_key();
  locked.state.has_thread_key = true;
  const Packed outer = platform::thread_value(locked.state.thread_key);
  platform::set_thread_value(locked.state.thread_key, policy);
  return outer;
}

std::optional<Placement> chosen_device(const std::string& signature) {
  return stored_choice(Locked().state, signature);
}

Placement choose_device(const std::string& signature, const Placement& placement) {
  std::string joined = placement.devices.front();
  for (const std::string& warning : placement.warnings) joined += separator + warning;
  const Locked locked;
  if (std::optional<Placement> first = stored_choice(locked.state, signature)) return *first;
  auto* const copy = static_cast<char*>(std::calloc(joined.size() + 1, 1));
  if (copy == nullptr) throw std::bad_alloc();
  joined.copy(copy, joined.size());
  replace_choice(locked.state, copy);
  locked.state.choice_signature = text::hash(signature);
  locked.state.shortfall = placement.shortfall;
  return placement;
}

ClaimedDevice::ClaimedDevice(const std::string& signature, const std::string& device)
    : entry_(new ClaimEntry{nullptr, text::hash(signature), std::this_thread::get_id(), {}}) {
  device.copy(entry_->device.data(), entry_->device.size() - 1);
  const Locked locked;
  entry_->next = std::exchange(locked.state.claims, entry_.get());
}

ClaimedDevice::~ClaimedDevice() {
  const Locked locked;
  ClaimEntry** link = &locked.state.claims;
  while (*link != entry_.get()) link = &(*link)->next;
  *link = entry_->next;
}

std::optional<std::string> claimed_device(const std::string& signature) {
  std::optional<std::string> newest;
  const Locked locked;
  for (const ClaimEntry* entry = locked.state.claims; entry != nullptr; entry = entry->next) {
    if (entry->signature != text::hash(signature)) continue;
    if (entry->thread == std::this_thread::get_id()) return entry->device.data();
    if (!newest) newest = entry->device.data();
  }
  return newest;
}

}  // namespace gpudibs::policy

void gpudibs::restart_device_policy() {
  const policy::Locked locked;
  locked.state.process_policy = 0;
  ++locked.state.generation;
  policy::replace_choice(locked.state, nullptr);
}

// Other copies of the library call the hook too, so they are given a wrapper that returns plain data.
void gpudibs::set_device_policy_hook(std::optional<DevicePolicy> (*hook)()) {
  static std::atomic<decltype(hook)> own_hook;
  if (hook != nullptr) own_hook = hook;
  const auto ask = [] {
    const std::optional<DevicePolicy> answer = own_hook.load()();
    return answer ? policy::pack(*answer) : 0;
  };
  policy::shared().ask_hook = hook == nullptr ? nullptr : +ask;
}
