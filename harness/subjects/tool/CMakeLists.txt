perfrig_library(tool DEPS perfrig_suite perfrig_fake_machine ext::absl)
