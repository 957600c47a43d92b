# What find_package(perfrig) loads: the targets perfrig::core, perfrig::fakes and perfrig::suite,
# and the function perfrig_add_runner().
if(NOT TARGET ext::absl)
  include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/perfrig-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/runner.cmake)
set_property(GLOBAL PROPERTY PERFRIG_FIXTURES ${CMAKE_CURRENT_LIST_DIR}/fixtures)
