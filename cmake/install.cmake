include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Libraries outside the system's directories (a conda environment, modules) must still be found.
set_target_properties(leanset_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS leanset_program COMPONENT program)
install(DIRECTORY examples jobs slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/leanset USE_SOURCE_PERMISSIONS
        COMPONENT program)
install(PROGRAMS scripts/download-data DESTINATION ${CMAKE_INSTALL_DATADIR}/leanset
        COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)
install(FILES LICENSE TYPE DOC COMPONENT program)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/leanset)
install(TARGETS leanset EXPORT leanset-targets COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/leanset TYPE INCLUDE COMPONENT library)
install(EXPORT leanset-targets NAMESPACE leanset:: DESTINATION ${package_directory}
        COMPONENT library)
write_basic_package_version_file(leanset-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/leanset-config.cmake cmake/dependencies.cmake
              ${PROJECT_BINARY_DIR}/leanset-config-version.cmake
        DESTINATION ${package_directory} COMPONENT library)

# Only pip and cpack install the Python package, as only they know where it belongs.
set(CPACK_COMPONENTS_ALL program library)
if(TARGET leanset_core)
  set(site_packages lib/python3/dist-packages)
  if(SKBUILD)
    set(site_packages ${SKBUILD_PLATLIB_DIR})
    install(TARGETS leanset_program DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  endif()
  set_target_properties(leanset_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS leanset_core DESTINATION ${site_packages}/leanset COMPONENT python
          EXCLUDE_FROM_ALL)
  install(FILES ${python_files} ${python_package}/_commands.py DESTINATION ${site_packages}/leanset
          COMPONENT python EXCLUDE_FROM_ALL)

  list(APPEND CPACK_COMPONENTS_ALL python)
  math(EXPR next_minor "${Python3_VERSION_MINOR} + 1")
  set(CPACK_DEBIAN_PYTHON_PACKAGE_NAME python3-leanset)
  set(CPACK_DEBIAN_PYTHON_PACKAGE_SECTION python)
  set(CPACK_DEBIAN_PYTHON_DESCRIPTION "The Python package.")
  set(CPACK_DEBIAN_PYTHON_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS
      "python3 (>= 3.${Python3_VERSION_MINOR}), python3 (<< 3.${next_minor}), python3-numpy, python3-pandas")
  set(CPACK_DEBIAN_PYTHON_PACKAGE_RECOMMENDS "python3-sklearn, python3-matplotlib, python3-xarray")
endif()

# The Debian packages of the program, and of the library with the packages that linking it needs.
file(STRINGS scripts/packages.txt library_packages REGEX "^build (z?lib.*-dev|pkg-config)$")
list(TRANSFORM library_packages REPLACE "^build " "")
list(JOIN library_packages ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libleanset-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static library, its headers and its CMake package.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME leanset)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The program, its job files, Slurm scripts and manual.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS curl)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The leanset project")
set(CPACK_STRIP_FILES ON)
include(CPack)
