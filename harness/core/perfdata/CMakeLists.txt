perfrig_library(perfdata DEPS perfrig_abi perfrig_events ext::zstd)
