cmake_minimum_required(VERSION 3.25)
project(perfrig VERSION 0.1.0 LANGUAGES CXX ASM
  DESCRIPTION "Test harness and validation framework for Linux perf tooling")

option(PERFRIG_TESTS "Build perfrig's own tests" ${PROJECT_IS_TOP_LEVEL})
option(PERFRIG_STATIC "Link the perfrig program statically, as --kernel and --ssh need" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(ci/cmake/dependencies.cmake)
include(ci/cmake/targets.cmake)
if(PERFRIG_TESTS)
  enable_testing()
endif()

# A folder depends only on those above it.
add_subdirectory(harness/core)
add_subdirectory(fakes)
add_subdirectory(harness/suite)
add_subdirectory(harness/subjects)
add_subdirectory(suites)
add_subdirectory(runner)

perfrig_public_library(core harness/core)
perfrig_public_library(fakes fakes ALSO perfrig_all_core perfrig_hardware_models)
perfrig_public_library(suite harness/suite harness/subjects ALSO perfrig_all_fakes)
perfrig_publish(perfrig_capabilities capabilities)
perfrig_publish(perfrig_main main)

if(PROJECT_IS_TOP_LEVEL)
  include(ci/cmake/package.cmake)
else()
  # Under FetchContent, build only what the user's targets link.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
