perfrig_library(suite DEPS perfrig_abi perfrig_yaml GTest::gmock ext::zlib)
perfrig_add_subfolders()
