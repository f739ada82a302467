# Installation. Every path in what is installed is relative, so the prefix can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS gpuemit EXPORT gpuemit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
# MPI has no common ABI, so the packages carry these sources for a site's own MPI to compile.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/mpi DESTINATION ${CMAKE_INSTALL_DATADIR}/gpuemit
  PATTERN bench EXCLUDE PATTERN tests EXCLUDE)
# Their Fortran module shares this private one with the binding.
install(FILES ${PROJECT_BINARY_DIR}/bindings/fortran/modules/gpuemit_support.mod
  DESTINATION ${CMAKE_INSTALL_DATADIR}/gpuemit/mpi/fortran OPTIONAL)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpuemit)
install(EXPORT gpuemit NAMESPACE gpuemit:: FILE gpuemitTargets.cmake DESTINATION ${package_dir})
configure_package_config_file(gpuemitConfig.cmake.in gpuemitConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_DATADIR)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpuemitConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(gpuemitConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpuemitConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(gpuemit.pc.in gpuemit.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpuemit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The gpuemit project")
  set(CPACK_PACKAGE_VENDOR "The gpuemit project")
  set(CPACK_PACKAGE_DESCRIPTION "A C library that fills a vector in parallel, with its headers.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
