perfrig_library(pmu_rig COLD DEPS perfrig_kernel_rig)
