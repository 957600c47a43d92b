perfrig_library(mock_programs COLD
  DEPS perfrig_mock_kernel perfrig_preload_client perfrig_events perfrig_symbols
  APART workload.cpp)

set(mock ${PROJECT_BINARY_DIR}/fakes/preload/libperfrig_preload.so)
set(server ${PROJECT_BINARY_DIR}/fakes/preload/libperfrig_fork_server.so)
add_dependencies(perfrig_mock_programs perfrig_preload perfrig_fork_server)
set_source_files_properties(preload_images.S PROPERTIES OBJECT_DEPENDS "${mock};${server}"
  COMPILE_DEFINITIONS "PERFRIG_MOCK_LIBRARY=\"${mock}\";PERFRIG_FORK_SERVER_LIBRARY=\"${server}\"")
