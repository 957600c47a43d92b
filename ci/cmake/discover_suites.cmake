# perfrig_discover_suites(RUNNER [ARGUMENT...])
#
# Makes each suite of a runner a CTest test named RUNNER.SUITE. The runner is asked when CTest
# starts, so YAML suites count too. The arguments are passed to both `list` and `run`.
function(perfrig_discover_suites runner)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${runner}_suites.cmake)
  string(CONFIGURE [==[
set(runner [=[$<TARGET_FILE:@runner@>]=])
set(arguments [=[@ARGN@]=])
execute_process(COMMAND "${runner}" list --suites ${arguments}
  OUTPUT_VARIABLE listing ERROR_QUIET RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  add_test(@runner@.list "${runner}" list --suites ${arguments})
endif()
string(REGEX REPLACE " [^\n]*\n" ";" suites "${listing}")
foreach(suite ${suites})
  add_test(@runner@.${suite} "${runner}" run ${suite} ${arguments})
  # Exit 3 is "no verdict". A run uses every CPU, and its cases take turns only with each other.
  set_tests_properties(@runner@.${suite} PROPERTIES SKIP_RETURN_CODE 3 RUN_SERIAL ON)
endforeach()
]==] content @ONLY)
  file(GENERATE OUTPUT ${script} CONTENT "${content}")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()
