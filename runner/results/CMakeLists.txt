perfrig_library(results DEPS perfrig_suite)
