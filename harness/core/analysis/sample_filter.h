// Which samples a command looks at. An empty list admits all.
#pragma once

#include <set>

#include "harness/core/machine/stack_walker.h"

namespace perfrig {

// In nanoseconds, both ends included.
struct TimeRange {
  uint64_t first = 0;
  uint64_t last = UINT64_MAX;
  bool operator==(const TimeRange&) const = default;
};

// As perf's --time: "START,STOP" in seconds, where either may be left out. Spaces part ranges.
Result<std::vector<TimeRange>> ParseTimeRanges(std::string_view text);

struct SampleFilter {
  using Names = std::set<std::string, std::less<>>;

  // By CPU and time. A sample outside is as if it had not been recorded.
  bool InScope(const Sample& sample) const {
    return (cpus.empty() && times.empty()) || MatchesScope(sample);
  }
  // By thread and by the sampled instruction. A report's totals still count the other samples.
  bool Selects(Machine& machine, const ThreadSample& sampled) const {
    return (pids.empty() && tids.empty() && comms.empty() && dsos.empty() && symbols.empty()) ||
           MatchesSelection(machine, sampled);
  }

  std::set<Cpu> cpus;
  std::vector<TimeRange> times;
  std::string times_text;  // As it was typed, for a heading.
  std::set<Pid> pids;
  std::set<Tid> tids;
  Names comms;
  Names dsos;  // Short names or paths.
  Names symbols;

 private:
  bool MatchesScope(const Sample& sample) const;
  bool MatchesSelection(Machine& machine, const ThreadSample& sampled) const;
};

}  // namespace perfrig
