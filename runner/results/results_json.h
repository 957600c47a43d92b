// Results as JSON: whole runs in files, and single events between processes.
#pragma once

#include "runner/results/run_results.h"

namespace perfrig {

inline constexpr uint64_t kResultsSchema = 1;

// One result to a line, so that files diff and grep well.
std::string ToJson(const RunResults& run);
Result<RunResults> ParseResults(std::string_view json);
Result<RunResults> ReadResults(const std::string& path);

// A file from the other machine.
struct SentFile {
  std::string path;
  std::string content;
};

// One step of a run, as a process reports it to its parent, or a remote machine to this one.
struct RunEvent {
  std::optional<Environment> environment;
  std::string started;  // An id.
  std::optional<CaseFailure> failure;
  std::optional<CaseResult> result;
  std::optional<SentFile> counts;  // One of the kernel's .gcda files.
  std::optional<std::string> end;  // Empty, or why the run is incomplete.
};

// Ends in a newline, and has no other.
std::string ToJsonLine(const RunEvent& event);
Result<RunEvent> ParseEvent(std::string_view line);

}  // namespace perfrig
