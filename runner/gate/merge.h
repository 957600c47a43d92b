// Joins the results of shards and of hosts.
#pragma once

#include "runner/results/run_results.h"

namespace perfrig {

struct NamedRun {
  std::string name;  // For messages.
  RunResults run;
};

// A missing shard is an error, and so is a second result of one case from one host. Runs that
// share a host's name but not its environment, such as two perfs, become "name" and "name+2".
Result<RunResults> Merge(std::vector<NamedRun> runs);
Result<RunResults> MergeFiles(const std::vector<std::string>& paths);

}  // namespace perfrig
