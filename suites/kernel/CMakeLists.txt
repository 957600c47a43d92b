perfrig_library(kernel_suites CASES COLD DEPS perfrig_capabilities
  APART read_formats.cpp)
