perfrig_library(schedule DEPS perfrig_results)
