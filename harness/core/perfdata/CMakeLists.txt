perfrig_library(perfdata DEPS perfrig_abi ext::zstd)
