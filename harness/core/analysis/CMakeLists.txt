perfrig_library(analysis DEPS perfrig_perfdata ext::traceevent)
