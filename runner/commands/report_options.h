// The options that ask for report files, shared by the commands that produce results.
#pragma once

#include "runner/cli/command.h"
#include "runner/reports/output_file.h"
#include "runner/results/run_results.h"

namespace perfrig {

ExitCode ExitCodeFor(const Verdict& verdict);

class ReportOptions {
 public:
  std::vector<Option> Options();

  // Where text for people goes: standard error, if a report takes standard output.
  int console() const;

  // Writes every report, even after one has failed, and gives the verdict's exit code.
  Result<ExitCode> Finish(const RunResults& run) const;

 private:
  using Renderer = std::string(const RunResults&);

  struct Report {
    OutputFile file;
    Renderer* render;
  };

  // An unwritable path is refused here, while the options are parsed.
  Result<void> Add(const std::string& path, Renderer* render);

  std::vector<Report> reports_;
};

}  // namespace perfrig
