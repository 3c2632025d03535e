# Installs libgyre for find_package() and pkg-config. The prefix can be moved afterwards.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries go, under the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gyre)

install(TARGETS gyre_loop EXPORT gyre INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/gyre TYPE INCLUDE)
install(EXPORT gyre NAMESPACE gyre:: FILE gyre-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(gyre-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/gyre-config.cmake ${PROJECT_BINARY_DIR}/gyre-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN libgyre_link_flags " " libgyre_link_flags)
configure_file(cmake/gyre.pc.in gyre.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gyre.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
