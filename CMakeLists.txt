cmake_minimum_required(VERSION 3.22...3.31)

file(STRINGS include/gpudibs/version.hpp version_line REGEX "version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(gpudibs VERSION ${version} LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

option(GPUDIBS_PYTHON "Build the Python extension" OFF)
option(GPUDIBS_UNITY "Compile each folder as one unit, in a third of the time; private names must differ within it" ON)
option(GPUDIBS_TESTS "Build the tests and the simulated driver" OFF)

include(cmake/Dependencies.cmake)
include(cmake/Settings.cmake)

# A file whose name ends in _linux or _macos is built for that system alone.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
if(APPLE)
  list(FILTER library_sources EXCLUDE REGEX "_linux\\.cpp$")
else()
  list(FILTER library_sources EXCLUDE REGEX "_macos\\.cpp$")
endif()

add_library(gpudibs STATIC ${library_sources})
add_library(gpudibs::gpudibs ALIAS gpudibs)
gpudibs_compile(gpudibs)
set_target_properties(gpudibs PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ${GPUDIBS_UNITY} UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS library_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
endforeach()
target_include_directories(gpudibs PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(gpudibs PRIVATE ${CMAKE_DL_LIBS} -pthread)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(gpudibs_cli ${cli_sources})
gpudibs_compile(gpudibs_cli)
gpudibs_link_lean(gpudibs_cli)
set_target_properties(gpudibs_cli PROPERTIES OUTPUT_NAME gpudibs RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
                                             UNITY_BUILD ${GPUDIBS_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(gpudibs_cli PRIVATE gpudibs)

include(cmake/Install.cmake)

if(GPUDIBS_PYTHON)
  add_subdirectory(python)
endif()
if(GPUDIBS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
