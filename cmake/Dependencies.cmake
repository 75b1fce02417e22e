# fmt and nlohmann-json, both used as headers only. The same search finds pip's copies in a wheel build, and
# the system's otherwise. Failing both, pinned copies are fetched with pip into the build folder.
option(GPUDIBS_FETCH_HEADERS "Fetch missing third-party headers with pip" ON)

set(gpudibs_fetched "${PROJECT_BINARY_DIR}/_deps")

macro(gpudibs_find_headers)
  set(where PATHS "${gpudibs_fetched}" PATH_SUFFIXES cmeel.prefix/include nlohmann_json/include
            NO_CMAKE_FIND_ROOT_PATH)
  if(CMAKE_CROSSCOMPILING)
    # The host's /usr/include would bring its C library along.
    list(APPEND where NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
  endif()
  find_path(GPUDIBS_FMT_INCLUDE fmt/format.h ${where})
  find_path(GPUDIBS_JSON_INCLUDE nlohmann/json.hpp ${where})
endmacro()

gpudibs_find_headers()
if(GPUDIBS_FETCH_HEADERS AND NOT (GPUDIBS_FMT_INCLUDE AND GPUDIBS_JSON_INCLUDE))
  find_program(GPUDIBS_PIP_PYTHON NAMES python3 python HINTS "${PROJECT_SOURCE_DIR}/build/venv/bin" NO_CMAKE_FIND_ROOT_PATH)
  message(STATUS "Fetching third-party headers with pip")
  execute_process(COMMAND "${GPUDIBS_PIP_PYTHON}" -m pip install --quiet --no-deps --only-binary :all: --upgrade
                          --target "${gpudibs_fetched}" -r "${CMAKE_CURRENT_LIST_DIR}/headers.txt")
  gpudibs_find_headers()
endif()
if(NOT (GPUDIBS_FMT_INCLUDE AND GPUDIBS_JSON_INCLUDE))
  message(FATAL_ERROR "gpudibs needs the headers of fmt and nlohmann-json. Install them with one of:\n"
                      "  apt install libfmt-dev nlohmann-json3-dev\n"
                      "  conda install -c conda-forge fmt nlohmann_json")
endif()

add_library(gpudibs_headers INTERFACE)
target_include_directories(gpudibs_headers SYSTEM INTERFACE "${GPUDIBS_FMT_INCLUDE}" "${GPUDIBS_JSON_INCLUDE}")
