perfrig_library(tool_fixtures COLD DEPS perfrig_tool)
