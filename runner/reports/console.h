// A run's progress: one line that is redrawn on a terminal, and a plain line for each case in a
// log.
#pragma once

#include <string>
#include <vector>

#include "runner/results/run_results.h"
#include "runner/schedule/stopwatch.h"

namespace perfrig {

// A stream that cannot be written does not stop the run: the reports still have to be made.
class Console {
 public:
  Console(int fd, size_t total_cases);

  void ShowEnvironment(const Environment& environment);
  void ShowStart(const std::string& id);
  void ShowResult(const CaseResult& result);
  void Refresh();
  void ShowSummary(const RunResults& run);

 private:
  void Print(const std::string& lines);

  int fd_;
  bool live_;
  size_t total_;
  StatusTally tally_;
  std::string running_;
  Stopwatch watch_;
  double drawn_at_ = -1;
};

}  // namespace perfrig
