perfrig_library(analysis DEPS perfrig_machine perfrig_perfdata ext::traceevent)
