#include "platform/library.hpp"

#include "platform/windows/native.hpp"

// This header needs windows.h to be included first.
#include <shlobj.h>

#include <algorithm>
#include <array>

#include "base/unicode.hpp"
#include "platform/path.hpp"

namespace gpudibs::platform {

std::string program_files() {
  std::array<wchar_t, MAX_PATH> folder{};
  ::SHGetFolderPathW(nullptr, CSIDL_PROGRAM_FILES, nullptr, SHGFP_TYPE_CURRENT, folder.data());
  return absolute_path(narrow(folder.data()));
}

std::string system_folder() {
  std::array<wchar_t, MAX_PATH> folder{};
  ::GetSystemDirectoryW(folder.data(), MAX_PATH);
  return narrow(folder.data());
}

std::string path_of(HMODULE module) {
  constexpr DWORD longest_path = 32768;
  std::wstring path(longest_path, L'\0');
  path.resize(::GetModuleFileNameW(module, path.data(), longest_path));
  return absolute_path(narrow(path));
}

const char* file_name(KnownLibrary library) {
  constexpr std::array names{"nvml.dll",    "nvcuda.dll", "libexpat.dll", "zlib1.dll",
                             "libzstd.dll", "liblz4.dll", "ze_loader.dll"};
  return names.at(static_cast<std::size_t>(library));
}

// Loads only from folders that need an administrator to write: never the program's, the current one, or PATH.
Library Library::load(KnownLibrary known) {
  Library library = load(system_folder() + '/' + file_name(known));
  if (library || !library.error_.empty() || known != KnownLibrary::nvml) return library;
  return load(program_files() + "/NVIDIA Corporation/NVSMI/nvml.dll");  // where drivers before 2019 put it
}

Library Library::load(const std::string& path) {
  Library library;
  if (!is_absolute(path) || !exists(path)) return library;
  std::wstring name = wide(path);
  std::ranges::replace(name, L'/', L'\\');
  DWORD mode = 0;
  ::SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);  // or a damaged DLL would open a dialog box
  library.handle_ = ::LoadLibraryExW(name.c_str(), nullptr,
                                     LOAD_LIBRARY_SEARCH_SYSTEM32 | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
  if (!library) library.error_ = text::printable(last_error().message());
  ::SetThreadErrorMode(mode, nullptr);
  return library;
}

Library Library::if_loaded(KnownLibrary known) {
  HMODULE module = nullptr;
  ::GetModuleHandleExW(0, wide(file_name(known)).c_str(), &module);
  Library library;
  library.handle_ = module;
  return library;
}

void* Library::symbol(const char* name) const {
  return handle_ == nullptr ? nullptr
                            : reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle_), name));
}

std::optional<std::string> Library::file_of(const char* name) const {
  if (symbol(name) == nullptr) return std::nullopt;
  return text::printable(path_of(static_cast<HMODULE>(handle_)));
}

}  // namespace gpudibs::platform
