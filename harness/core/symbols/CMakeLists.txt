perfrig_library(symbols DEPS perfrig_abi ext::dw ext::iberty ext::lzma TEST_DEPS perfrig_fake_objects
  APART source_map.cpp)
