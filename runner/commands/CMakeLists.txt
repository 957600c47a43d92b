perfrig_library(commands DEPS
  perfrig_analysis
  perfrig_cli
  perfrig_hardware_models
  perfrig_doctor
  perfrig_measure
  perfrig_coverage
  perfrig_reports
  perfrig_targets
  perfrig_suite
  perfrig_tool_fixtures
)
