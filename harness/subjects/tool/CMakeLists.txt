perfrig_library(tool DEPS perfrig_suite perfrig_fake_machine perfrig_events ext::absl)
