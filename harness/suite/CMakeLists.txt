perfrig_library(suite DEPS perfrig_abi perfrig_yaml GTest::gmock)
perfrig_add_subfolders()
