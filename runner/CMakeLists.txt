perfrig_add_subfolders()

perfrig_library(main DEPS perfrig_commands)

function(perfrig_program name)
  add_executable(${name} ${ARGN})
  perfrig_set_options(${name})
  target_link_libraries(${name} PRIVATE perfrig_main)
  target_link_options(${name} PRIVATE -Wl,--gc-sections $<$<BOOL:${PERFRIG_STATIC}>:-static>)
endfunction()

perfrig_program(perfrig)
get_property(case_libraries GLOBAL PROPERTY PERFRIG_CASE_LIBRARIES)
target_link_libraries(perfrig PRIVATE ${case_libraries})

# Each end_to_end/*_test.cpp drives the built program, as a user does.
if(PERFRIG_TESTS)
  perfrig_program(perfrig_misbehaving end_to_end/misbehaving_cases.cpp)
  target_compile_options(perfrig_misbehaving PRIVATE ${PERFRIG_COLD})

  add_executable(page_toucher end_to_end/page_toucher.cpp)
  target_compile_options(page_toucher PRIVATE -O0)

  # Built as a user's program is, whatever this build is instrumented with.
  foreach(program self_monitoring statically_linked)
    add_executable(${program} end_to_end/self_monitoring.cpp)
    target_compile_options(${program} PRIVATE -O0 -fno-sanitize=all)
    target_link_options(${program} PRIVATE -fno-sanitize=all)
  endforeach()
  target_link_options(statically_linked PRIVATE -static)

  file(GLOB tests CONFIGURE_DEPENDS end_to_end/*_test.cpp)
  perfrig_test(end_to_end_test SOURCES ${tests} end_to_end/perfrig_program.cpp
    DEPS perfrig_commands)
  add_dependencies(end_to_end_test perfrig perfrig_misbehaving page_toucher self_monitoring
    statically_linked)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/source SYMBOLIC)

  add_test(NAME fixture_schema
    COMMAND ${PROJECT_SOURCE_DIR}/ci/test-fixture-schema $<TARGET_FILE:perfrig>)
  set_tests_properties(fixture_schema PROPERTIES SKIP_RETURN_CODE 77)

  perfrig_discover_suites(perfrig)
endif()
