# What `cmake --install` puts in place. The prefix may be moved afterwards.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hurstle)

install(TARGETS hurstle_shared hurstle_static hurstle EXPORT hurstle)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT hurstle NAMESPACE hurstle:: FILE hurstleTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(hurstleConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/hurstleConfig.cmake cmake/Stages.cmake
  ${PROJECT_BINARY_DIR}/hurstleConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_pkgconfig
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/hurstle.pc.in hurstle.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hurstle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
