# gpudibs_optional_cuda(<target> SOURCES <file.cu>... [NVCC_OPTIONS <flag>...])
#
# Follows `gpudibs build-plan`: compiles the sources into the target and defines WITH_CUDA, or leaves them out.
# Either way the plan's reason goes into the target's feature record. Sets GPUDIBS_CUDA to ON or OFF.
#
# nvcc is called directly. Enabling CMake's CUDA language would pick a toolkit by other rules, and older
# releases of CMake refuse some architectures.

function(_gpudibs_list result json key)
  set(values)
  string(JSON count LENGTH "${json}" ${key})
  foreach(index RANGE ${count})
    if(index LESS count)
      string(JSON value GET "${json}" ${key} ${index})
      list(APPEND values "${value}")
    endif()
  endforeach()
  set(${result} "${values}" PARENT_SCOPE)
endfunction()

function(_gpudibs_add_kernels target plan folder)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "SOURCES;NVCC_OPTIONS")
  string(JSON nvcc GET "${plan}" toolkit nvcc)
  foreach(key defines compile_flags nvcc_flags link_flags)
    _gpudibs_list(${key} "${plan}" ${key})
  endforeach()
  target_compile_definitions(${target} PUBLIC ${defines})
  target_compile_options(${target} PRIVATE ${compile_flags})
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${link_flags})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${link_flags})
  endif()

  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM stem)
    string(MD5 hash "${source}")
    set(object "${folder}/${stem}-${hash}.o")
    add_custom_command(
      OUTPUT "${object}"
      COMMAND "${nvcc}" -c "${source}" -o "${object}" -MD -MF "${object}.d" ${nvcc_flags}
              "$<IF:$<CONFIG:Debug>,-g,-O3;-DNDEBUG>" "-I$<JOIN:${includes},;-I>" "-D$<JOIN:${definitions},;-D>"
              ${arg_NVCC_OPTIONS}
      DEPENDS "${source}" "${folder}/features.cpp"
      DEPFILE "${object}.d"
      COMMENT "Compiling ${stem}.cu with nvcc"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${object}")
  endforeach()
endfunction()

function(gpudibs_optional_cuda target)
  if(NOT GPUDIBS_COMMAND)
    message(FATAL_ERROR "The gpudibs command was not found. Set GPUDIBS_COMMAND to its path.")
  endif()
  execute_process(COMMAND "${GPUDIBS_COMMAND}" build-plan --json OUTPUT_VARIABLE plan ERROR_VARIABLE said
                  RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${said}")
  elseif(said)
    message(WARNING "${said}")
  endif()
  foreach(key cuda reason feature_source)
    string(JSON ${key} GET "${plan}" ${key})
  endforeach()
  message(STATUS "gpudibs: ${target}: ${reason}")
  set(GPUDIBS_CUDA ${cuda} PARENT_SCOPE)

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.gpudibs")
  file(CONFIGURE OUTPUT "${folder}/features.cpp" CONTENT "@feature_source@" @ONLY)
  target_sources(${target} PRIVATE "${folder}/features.cpp")
  target_include_directories(${target} PRIVATE "$<TARGET_PROPERTY:gpudibs::gpudibs,INTERFACE_INCLUDE_DIRECTORIES>")
  if(cuda)
    _gpudibs_add_kernels(${target} "${plan}" "${folder}" ${ARGN})
  endif()
endfunction()
