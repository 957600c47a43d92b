// Which pieces of the ABI each subject's cases really used.
#pragma once

#include "runner/coverage/line_coverage.h"
#include "runner/results/run_results.h"

namespace perfrig {

class AbiCoverage {
 public:
  // An item is exercised on a subject if a case that ran there used it. Otherwise it is skipped if
  // a case that skipped there used it elsewhere, as on the mock kernel, and else untested.
  explicit AbiCoverage(const RunResults& run);

  // Items that are exercised on any subject.
  Share share() const;

  // For each group of items, how many each subject exercised; then the items that none did.
  std::string Summary() const;
  // Every item by every subject.
  std::string Table() const;
  // Writes each subject's states as FOLDER/SUBJECT.txt, an item to a line, and returns the number
  // of cases behind each line. That is all that lcov's tools need.
  Result<LineCoverage> WriteListings(const std::string& folder) const;

 private:
  struct Use {
    std::string_view state() const;

    uint64_t cases = 0;
    bool skipped = false;
  };

  bool IsExercised(size_t item) const;

  std::vector<std::string> items_;
  std::map<std::string, std::vector<Use>> subjects_;  // Each in the order of the items.
};

}  // namespace perfrig
