# Installing and packaging. The component "program" is all that a user of perfrig needs; "dev" is
# for those who link it.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/perfrig)

install(TARGETS perfrig COMPONENT program)
install(DIRECTORY docs ci/templates DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS
  COMPONENT program)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
if(NOT CMAKE_CROSSCOMPILING)
  # Not straight after the link: the system may still hold the new file open, and refuse to run it.
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY [[${PROJECT_BINARY_DIR}]]
    COMMAND [[$<TARGET_FILE:perfrig>]] manual --output perfrig.1
    COMMAND [[$<TARGET_FILE:perfrig>]] manual --completion --output perfrig.bash)" COMPONENT program)
  install(FILES ${PROJECT_BINARY_DIR}/perfrig.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
    COMPONENT program)
  install(FILES ${PROJECT_BINARY_DIR}/perfrig.bash RENAME perfrig
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT program)
endif()
# The programs for other machines, where ci/build-static has made them.
foreach(architecture x86_64 aarch64)
  if(NOT architecture STREQUAL CMAKE_SYSTEM_PROCESSOR)
    install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/perfrig-${architecture} TYPE BIN OPTIONAL
      COMPONENT program)
  endif()
endforeach()

get_property(libraries GLOBAL PROPERTY PERFRIG_LIBRARIES)
install(TARGETS ${libraries} EXPORT perfrig-targets
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/perfrig COMPONENT dev
  OBJECTS DESTINATION ${CMAKE_INSTALL_LIBDIR}/perfrig COMPONENT dev
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/perfrig)
install(DIRECTORY harness fakes DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/perfrig COMPONENT dev
  FILES_MATCHING PATTERN *.h)
install(EXPORT perfrig-targets NAMESPACE perfrig:: DESTINATION ${package} COMPONENT dev)
write_basic_package_version_file(perfrig-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ci/cmake/perfrig-config.cmake ci/cmake/dependencies.cmake ci/cmake/runner.cmake
  ci/cmake/embed.cmake ${PROJECT_BINARY_DIR}/perfrig-config-version.cmake
  DESTINATION ${package} COMPONENT dev)
install(DIRECTORY fixtures DESTINATION ${package} COMPONENT dev)

file(STRINGS ci/packages.txt development REGEX "^build .*-dev$")
list(TRANSFORM development REPLACE "^build " "")
list(JOIN development ", " CPACK_DEBIAN_DEV_PACKAGE_DEPENDS)
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The perfrig authors")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME perfrig-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION "Tests a kernel's perf_event, a perf binary or a PMU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_ARCHIVE_PROGRAM_FILE_NAME ${CPACK_PACKAGE_FILE_NAME})
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME perfrig)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "linux-perf, lcov, openssh-client, qemu-system-arm, qemu-system-x86")
include(CPack)
