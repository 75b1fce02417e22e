#include <array>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "platform/capture.hpp"
#include "platform/environment.hpp"
#include "platform/own_program.hpp"
#include "platform/path.hpp"
#include "platform/windows/native.hpp"

namespace gpudibs::platform {
namespace {

constexpr std::size_t output_limit = 64_MiB;

/// Quotes a command as the one line that Windows passes. Backslashes are doubled only before a quote.
std::wstring command_line(const Command& command) {
  std::string line;
  for (const std::string& word : command) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char c : word) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\') += '"';
  }
  return wide(line);
}

/// Starts a program with no input and no window. It inherits `output`, and no other handle of its caller's.
File start(const Command& command, const File& output) {
  const File nothing = File::open("NUL", File::Mode::read);
  std::array inherited{Native::of(nothing), Native::of(output)};
  for (HANDLE handle : inherited) ::SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);

  SIZE_T size = 0;
  ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = inherited[0];
  startup.StartupInfo.hStdOutput = startup.StartupInfo.hStdError = inherited[1];
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  ::InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              static_cast<void*>(inherited.data()), sizeof inherited, nullptr, nullptr);

  PROCESS_INFORMATION started{};
  ::CreateProcessW(wide(command.front()).c_str(), command_line(command).data(), nullptr, nullptr, TRUE,
                   CREATE_NO_WINDOW | EXTENDED_STARTUPINFO_PRESENT, nullptr, nullptr, &startup.StartupInfo,
                   &started);
  File process = Native::adopt(started.hProcess);
  const File thread = Native::adopt(started.hThread);
  ::DeleteProcThreadAttributeList(startup.lpAttributeList);
  return process;
}

/// Returns a job handle that kills `process` when it is closed, as it is when this process ends.
File kill_on_close(const File& process) {
  File job = Native::adopt(::CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  ::SetInformationJobObject(Native::of(job), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  ::AssignProcessToJobObject(Native::of(job), Native::of(process));
  return job;
}

std::optional<int> exit_status(const File& process) {
  DWORD status = 0;
  if (::WaitForSingleObject(Native::of(process), 0) != WAIT_OBJECT_0) return std::nullopt;
  ::GetExitCodeProcess(Native::of(process), &status);
  return static_cast<int>(status);
}

Output collect(const File& process, File pipe, Deadline& deadline, const std::string& awaited) {
  Output output;
  std::array<char, 16384> buffer;
  while (!output.status && !deadline.passed() && output.text.size() <= output_limit) {
    // A grandchild may hold the pipe open, so stop once the child has exited and the pipe is drained.
    const std::optional<int> status = exit_status(process);
    if (wait_for_any({&pipe}, after(Seconds(status ? 0 : 0.01))).empty()) {
      output.status = status;
      deadline.tick(awaited);
    } else if (const std::size_t count = pipe.read(buffer).count; count > 0) {
      output.text.append(buffer.data(), count);
    } else {
      pipe = File();
    }
  }
  std::erase(output.text, '\r');
  return output;
}

}  // namespace

Output capture(const Command& command, Deadline& deadline, const std::string& awaited) {
  Pipe pipe = make_pipe();
  const File process = start(command, std::exchange(pipe.write, {}));
  if (!process) return {"can't run " + text::quote(command.front()) + ": " + process.error().message(), 127};
  const File killer = kill_on_close(process);
  return collect(process, std::move(pipe.read), deadline, awaited);
}

Output capture_forked(const std::function<std::string()>& /*body*/, Deadline& /*deadline*/,
                      const std::string& /*awaited*/) {
  return {"that needs a working gpudibs.exe, beside this program or on PATH", 127};
}

std::optional<std::string> find_program(const std::string& name) {
  const std::string file = text::lower(name).ends_with(".exe") ? name : name + ".exe";
  for (const std::string& folder : folders_listed_in("PATH")) {
    const std::string path = text::join({folder, file}, "/");
    if (!check_executable(path)) return absolute_path(path);
  }
  return std::nullopt;
}

std::error_code check_executable(const std::string& program) {
  return is_directory(program) ? std::make_error_code(std::errc::is_a_directory)
                               : check_access(program, Access::execute);
}

std::optional<std::string> own_executable() {
  return path_of(nullptr);
}

std::optional<std::string> own_binary() {
  HMODULE own = nullptr;
  ::GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       reinterpret_cast<LPCWSTR>(&own_binary), &own);
  return path_of(own);
}

// Windows gives each user a temporary folder of their own.
bool has_trusted_owner(const std::string& /*path*/, const std::string& /*binary*/) {
  return true;
}

}  // namespace gpudibs::platform
