# gpudibs_optional_cuda(<target> SOURCES <file.cu>... [LIBRARIES <name>...] [NVCC_OPTIONS <flag>...])
#
# Follows `gpudibs build-plan`: compiles the sources into the target, links CUDA's libraries such as cublas, and
# defines WITH_CUDA; or does none of that.
# Either way the plan's reason goes into the target's feature record. Sets GPUDIBS_CUDA to ON or OFF.
#
# nvcc is called directly. Enabling CMake's CUDA language would pick a toolkit by other rules, and older
# releases of CMake refuse some architectures.

function(_gpudibs_list result json)
  set(values)
  string(JSON count LENGTH "${json}" ${ARGN})
  foreach(index RANGE ${count})
    if(index LESS count)
      string(JSON value GET "${json}" ${ARGN} ${index})
      list(APPEND values "${value}")
    endif()
  endforeach()
  set(${result} "${values}" PARENT_SCOPE)
endfunction()

function(_gpudibs_link target plan)
  set(flags)
  foreach(name IN LISTS ARGN)
    string(JSON file ERROR_VARIABLE missing GET "${plan}" toolkit libraries ${name})
    if(missing)
      set(file "-l${name}")
    endif()
    if(NOT name MATCHES "^cudart") # the plan links it
      list(APPEND flags "${file}")
    endif()
  endforeach()
  if(flags)
    _gpudibs_list(run_paths "${plan}" toolkit run_paths)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${run_paths})
  endif()
  _gpudibs_list(link_flags "${plan}" link_flags)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${flags} ${link_flags})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${flags} ${link_flags})
  endif()
endfunction()

function(_gpudibs_add_kernels target plan folder)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "SOURCES;LIBRARIES;NVCC_OPTIONS")
  foreach(key defines compile_flags nvcc_flags)
    _gpudibs_list(${key} "${plan}" ${key})
  endforeach()
  target_compile_definitions(${target} PUBLIC ${defines})
  target_compile_options(${target} PRIVATE ${compile_flags})
  _gpudibs_link(${target} "${plan}" ${arg_LIBRARIES})
  if(NOT arg_SOURCES)
    return()
  endif()

  set(sources)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    list(APPEND sources "${source}")
  endforeach()
  string(JSON nvcc GET "${plan}" toolkit nvcc)
  string(JSON host_compiler GET "${plan}" toolkit host_compiler)
  _gpudibs_list(library_flags "${plan}" toolkit library_dirs)
  list(TRANSFORM library_flags PREPEND -L)
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(object "${folder}/kernels.o")
  # The command runs as many compilers as memory allows, so USES_TERMINAL has Ninja run one such command at a time.
  add_custom_command(
    OUTPUT "${object}"
    COMMAND "${GPUDIBS_COMMAND}" compile-kernels "${object}" "${host_compiler}" ${sources} -- "${nvcc}" ${nvcc_flags}
            "$<IF:$<CONFIG:Debug>,-g,-O3;-DNDEBUG>" "-I$<JOIN:${includes},;-I>" "-D$<JOIN:${definitions},;-D>"
            ${library_flags} ${arg_NVCC_OPTIONS}
    DEPENDS ${sources}
    DEPFILE "${object}.deps"
    COMMENT "Compiling the kernels of ${target} with nvcc"
    COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
  target_sources(${target} PRIVATE "${object}")
endfunction()

# A module with nothing but its feature record would build, and then fail to import.
function(_gpudibs_refuse_empty_module target reason)
  get_target_property(type ${target} TYPE)
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  if(type STREQUAL "MODULE_LIBRARY" AND count EQUAL 1)
    message(FATAL_ERROR "${target} has only .cu sources, so it can't be built. ${reason}")
  endif()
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
  else()
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _gpudibs_refuse_empty_module ${target} [==[${reason}]==])")
  endif()
endfunction()
