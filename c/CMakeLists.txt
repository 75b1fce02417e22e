add_library(gpudibs_c SHARED interface.cpp)
add_library(gpudibs::c ALIAS gpudibs_c)
gpudibs_compile(gpudibs_c)
gpudibs_link_lean(gpudibs_c)
target_compile_definitions(gpudibs_c PRIVATE GPUDIBS_BUILDING_C)
target_include_directories(gpudibs_c PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(gpudibs_c PRIVATE gpudibs)
# Its users need no C++ compiler.
set_target_properties(gpudibs_c PROPERTIES EXPORT_NAME c INTERFACE_COMPILE_FEATURES "")
if(WIN32)
  set_target_properties(gpudibs_c PROPERTIES PREFIX "")
elseif(NOT SKBUILD)
  set_target_properties(gpudibs_c PROPERTIES SOVERSION 1) # a wheel can't hold the link that this needs
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Its threads can outlive a dlclose, and our copy of the C++ runtime must not mix with the program's.
  target_link_options(gpudibs_c PRIVATE "LINKER:-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()
