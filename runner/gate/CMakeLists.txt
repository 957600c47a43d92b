perfrig_library(gate DEPS perfrig_results ext::yaml)
