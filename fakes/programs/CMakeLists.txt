perfrig_library(mock_programs COLD
  DEPS perfrig_mock_kernel perfrig_preload_client perfrig_events perfrig_symbols)

set(library ${PROJECT_BINARY_DIR}/fakes/preload/libperfrig_preload.so)
add_dependencies(perfrig_mock_programs perfrig_preload)
set_source_files_properties(preload_image.S PROPERTIES
  COMPILE_DEFINITIONS PERFRIG_PRELOAD_LIBRARY="${library}" OBJECT_DEPENDS ${library})
