perfrig_library(machine DEPS perfrig_symbols)
