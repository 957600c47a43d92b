perfrig_library(preload_client)

# A library to put under a program. It needs nothing but libc, whatever this build is instrumented
# with.
function(perfrig_preload_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} MODULE ${sources})
  perfrig_set_options(${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_compile_options(${name} PRIVATE -fno-exceptions -fno-sanitize=all -fvisibility=hidden)
  target_link_options(${name} PRIVATE -fno-sanitize=all -s -Wl,--as-needed -Wl,--no-undefined)
endfunction()

perfrig_preload_library(perfrig_preload *.cpp library/*.cpp)
perfrig_preload_library(perfrig_fork_server messages.cpp fork_server/*.cpp)
