perfrig_library(tool
  DEPS perfrig_suite perfrig_fake_machine perfrig_mock_programs perfrig_events ext::absl)
