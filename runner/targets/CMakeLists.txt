perfrig_library(targets COLD DEPS perfrig_schedule ext::archive)
