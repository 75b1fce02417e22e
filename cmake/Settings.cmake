# How our own targets are compiled and linked.
include(CheckCXXSourceCompiles)

option(GPUDIBS_WERROR "Treat warnings as errors" OFF)
option(GPUDIBS_STATIC_RUNTIME "Link the C++ runtime into the command and the extension, which halves start-up" ON)

if(GPUDIBS_STATIC_RUNTIME AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Fedora and its kin ship libstdc++.a separately.
  set(CMAKE_REQUIRED_LINK_OPTIONS -static-libstdc++ -static-libgcc)
  check_cxx_source_compiles("#include <string>\nint main() { return std::stoi(\"0\"); }" GPUDIBS_HAS_STATIC_RUNTIME)
  unset(CMAKE_REQUIRED_LINK_OPTIONS)
endif()

function(gpudibs_compile target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON CXX_SCAN_FOR_MODULES OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -ffunction-sections
                                           -fdata-sections $<$<BOOL:${GPUDIBS_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ 12 raises these falsely on std::optional and std::string.
    target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized -Wno-restrict)
  endif()
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:gpudibs_headers>)
endfunction()

# Spares a target of many files from parsing the same headers for each: by a unity build, or else by precompiling
# the standard library's and any others that are named.
function(gpudibs_share_headers target)
  if(GPUDIBS_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  else()
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <functional> <map> <memory> <optional> <set>
                                                <stdexcept> <string> <vector> ${ARGN})
  endif()
endfunction()

function(gpudibs_link_lean target)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_link_options(${target} PRIVATE LINKER:--gc-sections,--exclude-libs,ALL,--as-needed,-z,now)
  elseif(WIN32)
    # Else it needs three of MinGW's DLLs.
    target_link_options(${target} PRIVATE -static LINKER:--gc-sections)
  endif()
  if(GPUDIBS_STATIC_RUNTIME AND GPUDIBS_HAS_STATIC_RUNTIME)
    # Python can end a thread inside the extension with pthread_exit. glibc unwinds that with libgcc_s, and a
    # second copy of the unwinder would abort.
    target_link_options(${target} PRIVATE -static-libstdc++
                                          $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-static-libgcc>)
  endif()
endfunction()
