perfrig_library(kernel DEPS perfrig_abi)
