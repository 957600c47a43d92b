perfrig_library(capabilities CASES COLD DEPS perfrig_mock_programs perfrig_record perfrig_pmu_rig
  perfrig_tool_fixtures
  APART on_mock.cpp yaml_cases.cpp)
