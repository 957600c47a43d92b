perfrig_library(reports DEPS perfrig_schedule ext::pugixml)
