perfrig_library(hardware_suites CASES COLD DEPS perfrig_pmu_rig)
