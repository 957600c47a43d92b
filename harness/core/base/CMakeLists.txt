perfrig_library(base DEPS ext::absl)
