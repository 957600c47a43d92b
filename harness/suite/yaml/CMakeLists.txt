perfrig_library(yaml DEPS perfrig_base ext::yaml)

file(GLOB_RECURSE fixtures CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/fixtures/*.yaml)
perfrig_embed(perfrig_yaml kShippedFixtures ${PROJECT_SOURCE_DIR} ${fixtures})
