perfrig_library(measuring_suites CASES COLD DEPS perfrig_measuring
  APART count_lines.cpp)
