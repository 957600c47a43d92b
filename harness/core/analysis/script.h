// `perf script`: every sample of a recording, as perf 6.12's text or as JSON Lines.
#pragma once

#include "harness/core/analysis/code_frame.h"
#include "harness/core/analysis/replay.h"
#include "harness/core/analysis/script_fields.h"
#include "harness/core/analysis/text_sink.h"

namespace perfrig {

struct PerfScriptOptions {
  ReplayOptions replay;
  FieldSelection fields;
  StackOptions stacks;
  bool hide_callchains = false;
  bool nanoseconds = false;
  bool json = false;
};

// Writes to `out`, partly from another thread, and flushes it. Of a damaged recording it prints
// every whole sample, and then gives the error.
Result<void> PerfScript(const PerfScriptOptions& options, TextSink& out);

}  // namespace perfrig
