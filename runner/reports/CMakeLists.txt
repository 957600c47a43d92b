perfrig_library(reports DEPS perfrig_gate perfrig_schedule ext::pugixml)
perfrig_embed(perfrig_reports kReportPage ${PROJECT_SOURCE_DIR}
  runner/reports/page/report.html runner/reports/page/report.css runner/reports/page/report.js)
