perfrig_library(preload_client)

# The library that `perfrig mock` puts under a program. It needs nothing but libc, whatever this
# build is instrumented with.
file(GLOB sources CONFIGURE_DEPENDS *.cpp library/*.cpp)
add_library(perfrig_preload MODULE ${sources})
perfrig_set_options(perfrig_preload)
target_compile_options(perfrig_preload PRIVATE -fno-exceptions -fno-sanitize=all -fvisibility=hidden)
target_link_options(perfrig_preload PRIVATE -fno-sanitize=all -s -Wl,--as-needed -Wl,--no-undefined)
