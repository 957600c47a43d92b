perfrig_library(analysis DEPS perfrig_machine perfrig_perfdata ext::traceevent
  APART script_fields.cpp script_json.cpp script_text.cpp)
