find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_STATIC STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN gpudibs ${binding_sources})
gpudibs_compile(_core)
gpudibs_link_lean(_core)
gpudibs_share_headers(_core)
target_link_libraries(_core PRIVATE gpudibs)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Our copy of the C++ runtime must not mix with a framework's.
  target_link_options(_core PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()

if(SKBUILD)
  # The library looks beside itself for the program that supervises a hold, since PATH may not lead to it.
  install(TARGETS _core gpudibs_cli DESTINATION gpudibs)
else()
  # An importable package in the build tree: PYTHONPATH=<build>/python.
  set(package "${CMAKE_CURRENT_BINARY_DIR}/gpudibs")
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
  file(MAKE_DIRECTORY "${package}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${package}/include" SYMBOLIC)
  file(CREATE_LINK ../../bin/gpudibs "${package}/gpudibs" SYMBOLIC)
  file(GLOB package_files CONFIGURE_DEPENDS gpudibs/*.py gpudibs/*.pyi gpudibs/py.typed)
  foreach(file IN LISTS package_files)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
  endforeach()
endif()
