perfrig_library(events DEPS perfrig_abi ext::pfm)
