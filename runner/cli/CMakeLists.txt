perfrig_library(cli COLD DEPS perfrig_base)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS PERFRIG_VERSION="${PROJECT_VERSION}")
