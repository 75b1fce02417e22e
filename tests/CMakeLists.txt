enable_language(C)
if(CMAKE_CROSSCOMPILING)
  # Debian ships GoogleTest's source, and rapidcheck only built for the host.
  set(INSTALL_GTEST OFF)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()

# NVIDIA's real headers, from the wheels of the `dev` dependency group or from a toolkit.
file(GLOB nvidia_wheels "${PROJECT_SOURCE_DIR}/build/venv/lib/python*/site-packages/nvidia/cu13/include")
find_path(GPUDIBS_NVIDIA_INCLUDE nvml.h HINTS ${nvidia_wheels} "$ENV{CUDA_HOME}/include" REQUIRED NO_CMAKE_FIND_ROOT_PATH)

add_library(scenario OBJECT sim/scenario.c)
set_target_properties(scenario PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
target_compile_options(scenario PUBLIC -Wall -Wextra -Wno-deprecated-declarations $<$<BOOL:${GPUDIBS_WERROR}>:-Werror>)

function(simulated_library target name)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.1 C_VISIBILITY_PRESET hidden
                                             LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/sim")
  target_include_directories(${target} SYSTEM PRIVATE "${GPUDIBS_NVIDIA_INCLUDE}")
  target_link_libraries(${target} PRIVATE scenario)
endfunction()

simulated_library(simulated_nvml nvidia-ml sim/nvml.c sim/nvml_health.c sim/nvml_links.c sim/nvml_peers.c
                  sim/nvml_processes.c)
simulated_library(simulated_cuda cuda sim/cuda.c)

if(NOT CMAKE_CROSSCOMPILING)
  # The tests build their own copy for the loader at hand. This one is for the compiler's warnings, and for lint.
  add_library(simulated_level_zero OBJECT sim/level_zero.c)
  set_target_properties(simulated_level_zero PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(simulated_level_zero PRIVATE scenario)
endif()

simulated_library(simulated_apple apple sim/apple.c)
add_library(no_locks MODULE sim/no_locks.c)
add_library(hung_files MODULE sim/hung_files.c)
add_library(clock_step MODULE sim/clock_step.c)
add_library(file_system MODULE sim/file_system.c)
set_target_properties(no_locks file_system hung_files clock_step PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/sim")

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
if(CMAKE_CROSSCOMPILING)
  list(FILTER unit_sources EXCLUDE REGEX "properties_test|abi_test")
endif()
add_executable(unit_tests ${unit_sources})
gpudibs_compile(unit_tests)
# Optimising the tests themselves would triple their build time.
target_compile_options(unit_tests PRIVATE -O0)
gpudibs_share_headers(unit_tests <gmock/gmock.h>)
target_include_directories(unit_tests PRIVATE unit)
target_compile_definitions(unit_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_include_directories(unit_tests SYSTEM PRIVATE "${GPUDIBS_NVIDIA_INCLUDE}")
target_link_libraries(unit_tests PRIVATE gpudibs GTest::gmock GTest::gtest_main $<TARGET_NAME_IF_EXISTS:rapidcheck>)
add_dependencies(unit_tests simulated_nvml simulated_cuda)

add_test(NAME unit_tests COMMAND unit_tests --gtest_brief=1)

# A program of its own, since it fixes the process's driver and environment.
add_executable(threads_test threads/threads_test.cpp)
gpudibs_compile(threads_test)
target_compile_options(threads_test PRIVATE -O0)
target_link_libraries(threads_test PRIVATE gpudibs GTest::gtest_main)
add_dependencies(threads_test simulated_nvml simulated_cuda)
add_test(NAME threads_test COMMAND threads_test --gtest_brief=1)

set_tests_properties(unit_tests threads_test PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/sim;RC_PARAMS=seed=1")

if(GPUDIBS_PYTHON)
  # A library with its own hidden copy of gpudibs, as a C++ extension has.
  add_library(extension MODULE python/extension.cpp)
  gpudibs_compile(extension)
  gpudibs_link_lean(extension)
  target_link_libraries(extension PRIVATE gpudibs)
  target_link_options(extension PRIVATE -s)
endif()

if(CMAKE_CROSSCOMPILING_EMULATOR)
  # A build folder as the Python tests expect one, whose command starts the emulator. A copy of it is complete,
  # for the tests that run as users who may not reach this checkout.
  list(GET CMAKE_CROSSCOMPILING_EMULATOR 0 emulator)
  list(GET CMAKE_CROSSCOMPILING_EMULATOR -1 root)
  file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/emulated/bin/gpudibs"
       CONTENT "#!/bin/sh\nexec /usr/bin/${emulator} -L \"\${0%/*}/root\" \"\${0%/*}/gpudibs-foreign\" \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/emulated/bin/root")
  foreach(folder lib usr)
    file(CREATE_LINK "${root}/${folder}" "${PROJECT_BINARY_DIR}/emulated/bin/root/${folder}" SYMBOLIC)
  endforeach()
  file(CREATE_LINK ../../bin/gpudibs "${PROJECT_BINARY_DIR}/emulated/bin/gpudibs-foreign" SYMBOLIC)
  file(CREATE_LINK ../sim "${PROJECT_BINARY_DIR}/emulated/sim" SYMBOLIC)
endif()

add_executable(soak_claimant support/claimant.cpp)
gpudibs_compile(soak_claimant)
target_link_libraries(soak_claimant PRIVATE gpudibs)
set_target_properties(soak_claimant PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/soak")

add_subdirectory(fuzz)

add_executable(bench_floor ../bench/floor.c)
target_include_directories(bench_floor SYSTEM PRIVATE "${GPUDIBS_NVIDIA_INCLUDE}")
target_link_libraries(bench_floor PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(bench_floor PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_executable(bench_queue EXCLUDE_FROM_ALL ../bench/queue.cpp)
gpudibs_compile(bench_queue)
target_include_directories(bench_queue PRIVATE unit)
target_link_libraries(bench_queue PRIVATE gpudibs)
set_target_properties(bench_queue PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
