# Third-party libraries, each as a target named ext::NAME. They are linked from their archives, so
# that the perfrig program is one file that a VM or a board can run.

find_package(GTest REQUIRED GLOBAL)

# perfrig_external(NAME LIBRARY...): the libraries are given in link order.
function(perfrig_external name)
  add_library(ext::${name} INTERFACE IMPORTED GLOBAL)
  foreach(library IN LISTS ARGN)
    find_library(PERFRIG_LIB_${library} lib${library}.a REQUIRED)
    target_link_libraries(ext::${name} INTERFACE ${PERFRIG_LIB_${library}})
  endforeach()
endfunction()

# Abseil's CMake package names its shared libraries only.
perfrig_external(absl absl_raw_hash_set absl_hashtablez_sampler absl_hash absl_city
  absl_low_level_hash absl_strings absl_strings_internal absl_int128 absl_throw_delegate
  absl_raw_logging_internal)
perfrig_external(archive archive)
perfrig_external(dw dw elf z lzma bz2 zstd)
perfrig_external(elf elf z zstd)
perfrig_external(iberty iberty)
perfrig_external(lzma lzma)
perfrig_external(pfm pfm)
perfrig_external(pugixml pugixml)
perfrig_external(rapidcheck rapidcheck)
perfrig_external(traceevent traceevent)
perfrig_external(yaml yaml-cpp)
perfrig_external(zlib z)
perfrig_external(zstd zstd)
