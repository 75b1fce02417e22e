# zig's C++ driver, from PyPI, brings its own headers for macOS, so no Apple SDK is needed.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
file(GLOB zig "${CMAKE_CURRENT_LIST_DIR}/../../build/venv/lib/python*/site-packages/ziglang/zig")
set(CMAKE_CXX_COMPILER "${zig}" c++ -target aarch64-macos.13.0)
set(CMAKE_AR "${zig}")
set(CMAKE_CXX_ARCHIVE_CREATE "<CMAKE_AR> ar qcs --format=darwin <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")
set(CMAKE_INSTALL_NAME_TOOL true)
# zig has the header of macOS's libiconv, but no stub to link against.
set(GPUDIBS_ICONV "-Wl,-undefined,dynamic_lookup" CACHE STRING "")
