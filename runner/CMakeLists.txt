perfrig_add_subfolders()

# perfrig_add_runner(NAME SOURCE...): the perfrig program, with the cases of the given sources.
function(perfrig_add_runner name)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/runner/main.cpp ${ARGN})
  perfrig_set_options(${name})
  target_link_libraries(${name} PRIVATE perfrig_commands)
  target_link_options(${name} PRIVATE -Wl,--gc-sections $<$<BOOL:${PERFRIG_STATIC}>:-static>)
endfunction()

perfrig_add_runner(perfrig)
get_property(case_libraries GLOBAL PROPERTY PERFRIG_CASE_LIBRARIES)
target_link_libraries(perfrig PRIVATE ${case_libraries})

# Each end_to_end/*_test.cpp drives the built program, as a user does.
if(PERFRIG_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS end_to_end/*_test.cpp)
  if(tests)
    perfrig_test(end_to_end_test SOURCES ${tests} end_to_end/perfrig_program.cpp DEPS perfrig_base)
    add_dependencies(end_to_end_test perfrig)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/source SYMBOLIC)
  endif()
endif()
