// Stubs for the functions that only claims, jobs and `check` use. `require` refuses those on Windows
// beforehand.

#include "platform/channel.hpp"
#include "platform/child.hpp"
#include "platform/contained.hpp"
#include "platform/environment.hpp"
#include "platform/lock.hpp"
#include "platform/memory.hpp"
#include "platform/mounts.hpp"
#include "platform/ownership.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"

namespace gpudibs::platform {
namespace {

[[noreturn]] void refuse() {
  const Problem why = why_unavailable(Ability::claims).value_or(Problem());
  throw Error(why.cause, why.remedy);
}

}  // namespace

// The next five functions are called even when no GPU is claimed, so they must not throw.
std::optional<std::string> writable_by_others(const std::string& /*path*/) {
  return std::nullopt;
}
// NOLINTNEXTLINE(modernize-use-string-view): Linux returns text that it has read
std::string control_group(std::string_view /*controller*/) {
  return "";
}
const char* shared_memory_folder() {
  return "";
}
bool seems_private_to_container(const std::string& /*folder*/) {
  return false;
}
bool is_socket_served(const std::string& /*path*/) {
  return false;
}

const Signal hang_up_signal{1};
const Signal interrupt_signal{2};
const Signal kill_signal{9};
const Signal wake_signal{10};
const Signal relayed_terminate_signal{12};
const Signal broken_pipe_signal{13};
const Signal relayed_interrupt_signal{14};
const Signal terminate_signal{15};
const Signal child_signal{17};

// clang-format off
// NOLINTBEGIN(readability-named-parameter,readability-convert-member-functions-to-static,readability-make-member-function-const)
std::error_code File::set_permissions(std::filesystem::perms) const { refuse(); }
std::error_code File::sync() const { refuse(); }
std::optional<std::string> File::path() const { refuse(); }
std::uint64_t File::position() const { refuse(); }
void File::try_write_at(std::uint64_t, std::string_view) const { refuse(); }
File File::open_entry(const std::string&, Mode) const { refuse(); }
void File::remove_entry(const std::string&) const { refuse(); }
std::error_code make_directories(const std::string&) { refuse(); }
void remove_if_empty(const std::string&) { refuse(); }
std::error_code change_directory(const std::string&) { refuse(); }
std::error_code make_fifo(const std::string&) { refuse(); }
bool has_untrusted_locks(const File&) { refuse(); }

std::error_code set_record_lock(const File&, Lock) { refuse(); }
bool is_record_locked(const File&) { refuse(); }
std::error_code set_range_lock(const File&, ByteRange, Lock) { refuse(); }
std::optional<ByteRange> find_range_lock(const File&, ByteRange) { refuse(); }
std::error_code set_flock(const File&, Lock) { refuse(); }

std::pair<File, File> make_channel() { refuse(); }
bool send(const File&, std::string_view) { refuse(); }
std::optional<std::string> receive(const File&) { refuse(); }
bool is_port_free(int) { refuse(); }

std::optional<int> Child::status() { refuse(); }
void Child::wait() { refuse(); }
void Child::kill() const { refuse(); }
bool Child::has_group() const { refuse(); }
void Child::kill_group() const { refuse(); }
std::error_code execute(const Command&, const Environment&) { refuse(); }
Child start_job(const Command&, const Environment&, const File&, const File*) { refuse(); }
File inheritable_copy(const File&) { refuse(); }
Child start_helper(const Command&, const Files&) { refuse(); }
Child fork_helper(const std::function<void()>&, const Files&) { refuse(); }
std::vector<File> inherited_files(std::size_t) { refuse(); }
void enter_background(const char*) { refuse(); }
void detach() { refuse(); }
std::optional<Child> fork_process() { refuse(); }
std::optional<ChildExit> peek_at_ended_child(std::optional<int>) { refuse(); }
bool has_children() { refuse(); }
Contained::Contained(const Command&, const Environment&, const std::string&, Seconds) : warden_{Child(0), File()} { refuse(); }
Contained::~Contained() = default;
Ending Contained::ending() const { refuse(); }
void serve_as_warden() { refuse(); }
std::optional<std::string> writable_by_others_in(const std::string&, const std::function<bool(const std::string&)>&) { refuse(); }
bool adopt_orphans() { refuse(); }
std::optional<std::string> home_of(unsigned) { refuse(); }
void release_freed_memory() {}

std::optional<std::uint64_t> out_of_memory_kills() { refuse(); }

std::vector<int> all_pids() { refuse(); }
File watch_process(int) { refuse(); }
void send_signal(int, Signal) { refuse(); }
std::optional<std::string> signal_name(Signal) { refuse(); }
std::string signal_description(Signal) { refuse(); }
File watch_signals(std::initializer_list<Signal>) { refuse(); }
bool is_pending(Signal) { refuse(); }
void clear_signals(const File&) { refuse(); }
Race::Race(const Files&) { refuse(); }
std::optional<std::size_t> Race::winner() { refuse(); }
// NOLINTEND(readability-named-parameter,readability-convert-member-functions-to-static,readability-make-member-function-const)
// clang-format on

}  // namespace gpudibs::platform
