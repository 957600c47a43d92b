perfrig_library(doctor COLD DEPS perfrig_schedule)
