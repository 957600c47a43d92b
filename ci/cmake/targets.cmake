# How a folder becomes a target.

include(GoogleTest)
include(${CMAKE_CURRENT_LIST_DIR}/runner.cmake)
set_property(GLOBAL PROPERTY PERFRIG_FIXTURES ${PROJECT_SOURCE_DIR}/fixtures)

# Quicker to compile than -O0 even. And the linker keeps one copy of each inline function, so code
# built with -O0 would slow down the rest.
set(PERFRIG_COLD $<$<CONFIG:Release>:-Og>)

# A unity build compiles each folder as one file.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

function(perfrig_set_options target)
  # Designated initializers leave most fields to their defaults, on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    -ffunction-sections -fdata-sections -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(${target} PUBLIC cxx_std_20)
endfunction()

# perfrig_library(NAME [CASES] [COLD] [DEPS target...] [TEST_DEPS target...] [APART file...])
#
# Builds the current folder's sources as perfrig_NAME, and its *_test.cpp files as NAME_test.
# Files named *_fuzzer.cpp and *_bench.cpp are programs of their own and are left out.
#   CASES    the sources register cases or capabilities, so the perfrig program links them whole
#   COLD     optimize only lightly: the code's build time outweighs its run time
#   APART    in a unity build, compile these on their own: their private names clash with others'
function(perfrig_library name)
  cmake_parse_arguments(arg "CASES;COLD" "" "DEPS;TEST_DEPS;APART" ${ARGN})
  set_source_files_properties(${arg_APART} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.S)
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "_(test|fuzzer|bench)\\.cpp$")

  set(target perfrig_${name})
  if(arg_CASES)
    add_library(${target} OBJECT ${sources})
    set_property(GLOBAL APPEND PROPERTY PERFRIG_CASE_LIBRARIES ${target})
    target_link_libraries(${target} PUBLIC perfrig_suite)
  else()
    add_library(${target} STATIC ${sources})
    set_property(GLOBAL APPEND PROPERTY PERFRIG_LIBRARIES ${target})
  endif()
  perfrig_set_options(${target})
  target_link_libraries(${target} PUBLIC ${arg_DEPS})
  if(arg_COLD)
    target_compile_options(${target} PRIVATE ${PERFRIG_COLD})
  endif()

  # These are built only by name, but every build describes them to clang-tidy.
  file(GLOB programs CONFIGURE_DEPENDS *_fuzzer.cpp *_bench.cpp)
  foreach(source IN LISTS programs)
    cmake_path(GET source STEM program)
    add_executable(${program} EXCLUDE_FROM_ALL ${source})
    perfrig_set_options(${program})
    target_link_libraries(${program} PRIVATE ${target})
    if(program MATCHES "_fuzzer$")
      target_link_options(${program} PRIVATE -fsanitize=fuzzer)
    endif()
  endforeach()

  if(PERFRIG_TESTS AND tests)
    perfrig_test(${name}_test SOURCES ${tests} DEPS ${target} ${arg_TEST_DEPS})
  endif()
endfunction()

# perfrig_test(NAME SOURCES file... DEPS target...): a GoogleTest program, visible to CTest.
function(perfrig_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;DEPS" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  perfrig_set_options(${name})
  target_compile_options(${name} PRIVATE ${PERFRIG_COLD})
  target_link_libraries(${name} PRIVATE ${arg_DEPS} ext::rapidcheck GTest::gmock_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX unit.
    PROPERTIES TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

# Adds every subfolder that has a CMakeLists.txt.
function(perfrig_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# perfrig_public_library(NAME FOLDER... [ALSO target...]): perfrig::NAME, for users. It stands for
# all the libraries that the folders define.
function(perfrig_public_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ALSO")
  add_library(perfrig_all_${name} INTERFACE)
  perfrig_publish(perfrig_all_${name} ${name})
  target_link_libraries(perfrig_all_${name} INTERFACE ${arg_ALSO})
  get_property(libraries GLOBAL PROPERTY PERFRIG_LIBRARIES)
  foreach(library IN LISTS libraries)
    get_target_property(home ${library} SOURCE_DIR)
    foreach(folder IN LISTS arg_UNPARSED_ARGUMENTS)
      string(FIND ${home} ${PROJECT_SOURCE_DIR}/${folder}/ place)
      if(place EQUAL 0 OR home STREQUAL ${PROJECT_SOURCE_DIR}/${folder})
        target_link_libraries(perfrig_all_${name} INTERFACE ${library})
      endif()
    endforeach()
  endforeach()
endfunction()

# Names a target perfrig::NAME, the same under FetchContent and when installed.
function(perfrig_publish target name)
  add_library(perfrig::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_property(libraries GLOBAL PROPERTY PERFRIG_LIBRARIES)
  if(NOT target IN_LIST libraries)
    set_property(GLOBAL APPEND PROPERTY PERFRIG_LIBRARIES ${target})
  endif()
endfunction()
