perfrig_library(abi DEPS perfrig_base)
