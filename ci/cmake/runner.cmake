# The CMake functions for perfrig's users. They are installed, so they use nothing of this project.

# perfrig_add_runner(NAME [STATIC] [SOURCES file...] [FIXTURES file...])
#
# Builds a program with all of perfrig's commands, but with your cases in place of perfrig's: those
# that the sources define, and those in the YAML files, which are embedded. Each suite becomes a
# CTest test. STATIC links it statically, as --kernel and --ssh need.
function(perfrig_add_runner name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC" "" "SOURCES;FIXTURES")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "perfrig_add_runner: put SOURCES or FIXTURES before ${arg_UNPARSED_ARGUMENTS}")
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_compile_options(${name} PRIVATE -Wno-missing-field-initializers)
  target_link_libraries(${name} PRIVATE perfrig::main perfrig::capabilities perfrig::suite)
  target_link_options(${name} PRIVATE -Wl,--gc-sections $<$<BOOL:${arg_STATIC}>:-static>)

  # With this definition in the program, the linker leaves the library's, which has perfrig's cases.
  get_property(shipped GLOBAL PROPERTY PERFRIG_FIXTURES)
  file(GLOB models ${shipped}/machines/*.yaml ${shipped}/hardware/*.yaml ${shipped}/tolerances/*.yaml)
  perfrig_embed(${name} kShippedFixtures ${CMAKE_CURRENT_SOURCE_DIR} ${models} ${arg_FIXTURES})
  perfrig_discover_suites(${name})
endfunction()

# perfrig_embed(TARGET VARIABLE FOLDER FILE...)
#
# Defines `extern const std::span<const EmbeddedFile> VARIABLE` in namespace perfrig. A relative
# path starts from FOLDER.
function(perfrig_embed target variable folder)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}_${variable}.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  list(TRANSFORM ARGN PREPEND ${folder}/ REGEX "^[^/]" OUTPUT_VARIABLE paths)
  add_custom_command(OUTPUT ${source} DEPENDS ${paths} ${script} WORKING_DIRECTORY ${folder} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${source} -DVARIABLE=${variable} "-DFILES=${ARGN}" -P ${script})
  target_sources(${target} PRIVATE ${source})
endfunction()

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
