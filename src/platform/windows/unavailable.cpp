// What only claims and jobs use. `require` refuses those before they get here.

#include "platform/channel.hpp"
#include "platform/child.hpp"
#include "platform/lock.hpp"
#include "platform/mounts.hpp"
#include "platform/path.hpp"
#include "platform/port.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"

namespace gpudibs::platform {
namespace {

[[noreturn]] void refuse() {
  const Problem why = why_unavailable(Ability::claims).value_or(Problem());
  throw Error(why.cause, why.remedy);
}

}  // namespace

// These are asked before anything is claimed.
const char* shared_memory_folder() {
  return "";
}
bool seems_private_to_container(const std::string& /*folder*/) {
  return false;
}
bool is_socket_served(const std::string& /*path*/) {
  return false;
}

const Signal terminate_signal{15};
const Signal kill_signal{9};

// clang-format off
// NOLINTBEGIN(readability-named-parameter,readability-convert-member-functions-to-static,readability-make-member-function-const)
std::error_code File::set_permissions(std::filesystem::perms) const { refuse(); }
std::uint64_t File::position() const { refuse(); }
void File::try_write_at(std::uint64_t, std::string_view) const { refuse(); }
File File::open_entry(const std::string&, Mode) const { refuse(); }
void File::remove_entry(const std::string&) const { refuse(); }
std::error_code make_directories(const std::string&) { refuse(); }
std::error_code make_fifo(const std::string&) { refuse(); }
bool is_network_file_system(const File&) { refuse(); }

std::error_code set_record_lock(const File&, Lock) { refuse(); }
bool is_record_locked(const File&) { refuse(); }
std::error_code set_flock(const File&, Lock) { refuse(); }
void wait_for_flock(const File&) { refuse(); }

std::pair<File, File> make_channel() { refuse(); }
bool send(const File&, const Message&) { refuse(); }
void send_if_room(const File&, const Message&) { refuse(); }
std::optional<Message> receive(const File&) { refuse(); }
bool is_port_free(int) { refuse(); }

std::optional<int> Child::status() { refuse(); }
void Child::wait() { refuse(); }
void Child::kill() const { refuse(); }
std::error_code execute(const Command&, const Environment&) { refuse(); }
Child start_job(const Command&, const Environment&, const File&) { refuse(); }
File inheritable_copy(const File&) { refuse(); }
Child start_helper(const Command&, const Files&) { refuse(); }
Child fork_helper(const std::function<void()>&, const Files&) { refuse(); }
std::vector<File> inherited_files(std::size_t) { refuse(); }
void enter_background(const char*) { refuse(); }
void detach(const char*) { refuse(); }

std::vector<int> all_pids() { refuse(); }
File watch_process(int) { refuse(); }
void send_signal(int, Signal) { refuse(); }
void ignore_stop_signals() { refuse(); }
// NOLINTEND(readability-named-parameter,readability-convert-member-functions-to-static,readability-make-member-function-const)
// clang-format on

}  // namespace gpudibs::platform
