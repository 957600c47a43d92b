perfrig_library(coverage DEPS perfrig_results)
