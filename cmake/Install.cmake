include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(SKBUILD)
  # A wheel puts the native command on PATH, and keeps the C++ package inside the Python one.
  set(bin_dir "${SKBUILD_SCRIPTS_DIR}")
  set(lib_dir gpudibs/lib)
  set(include_dir gpudibs/include)
  set(data_dir "${SKBUILD_DATA_DIR}/share")
else()
  set(bin_dir "${CMAKE_INSTALL_BINDIR}")
  set(lib_dir "${CMAKE_INSTALL_LIBDIR}")
  set(include_dir "${CMAKE_INSTALL_INCLUDEDIR}")
  set(data_dir "${CMAKE_INSTALL_DATADIR}")
endif()
set(package_dir "${lib_dir}/cmake/gpudibs")

install(TARGETS gpudibs_cli DESTINATION "${bin_dir}")
install(TARGETS gpudibs gpudibs_c EXPORT gpudibs_targets DESTINATION "${lib_dir}" INCLUDES DESTINATION "${include_dir}")
install(DIRECTORY include/gpudibs DESTINATION "${include_dir}")
install(FILES include/gpudibs.h DESTINATION "${include_dir}")
cmake_path(RELATIVE_PATH include_dir BASE_DIRECTORY "${lib_dir}/pkgconfig" OUTPUT_VARIABLE include_from_pkgconfig)
configure_file(c/gpudibs.pc.in gpudibs.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/gpudibs.pc" DESTINATION "${lib_dir}/pkgconfig")
install(EXPORT gpudibs_targets NAMESPACE gpudibs:: FILE gpudibsTargets.cmake DESTINATION "${package_dir}")

configure_package_config_file(cmake/gpudibsConfig.cmake.in gpudibsConfig.cmake INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(gpudibsConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/gpudibsConfig.cmake" "${PROJECT_BINARY_DIR}/gpudibsConfigVersion.cmake"
              cmake/gpudibsOptionalCuda.cmake
        DESTINATION "${package_dir}")

# The command prints its own manual page and completions, so they need a build that runs here.
function(gpudibs_install_output file destination)
  add_custom_command(TARGET gpudibs_cli POST_BUILD
                     COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} "$<TARGET_FILE:gpudibs_cli>" ${ARGN} > "${PROJECT_BINARY_DIR}/share/${file}")
  install(FILES "${PROJECT_BINARY_DIR}/share/${file}" DESTINATION "${data_dir}/${destination}")
endfunction()

if(NOT WIN32 AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share")
  gpudibs_install_output(gpudibs.1 man/man1 manual)
  gpudibs_install_output(gpudibs bash-completion/completions completions bash)
  gpudibs_install_output(_gpudibs zsh/site-functions completions zsh)
endif()
