perfrig_library(measuring COLD
  DEPS perfrig_analysis perfrig_hardware_models perfrig_mock_programs perfrig_tool
  APART opened_events.cpp)
