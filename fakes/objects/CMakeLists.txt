perfrig_library(fake_objects DEPS perfrig_base ext::elf TEST_DEPS ext::dw)
