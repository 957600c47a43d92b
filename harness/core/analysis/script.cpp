#include "harness/core/analysis/script.h"

#include "harness/core/analysis/script_printer.h"

namespace perfrig {
namespace {

// Works out the fields of the events that `fields` lacks so far. A pipe may bring more at any time.
Result<void> AddEvents(const PerfScriptOptions& options, const Metadata& metadata,
                       std::vector<ScriptFields>& fields) {
  while (fields.size() < metadata.events.size()) {
    fields.push_back(PERFRIG_TRY(
        options.fields.For(metadata.events[fields.size()], metadata, !options.hide_callchains)));
  }
  return {};
}

Result<void> PrintSamples(const PerfScriptOptions& options, Replay& replay, TextSink& out) {
  std::vector<ScriptFields> fields;
  PERFRIG_TRY(AddEvents(options, replay.metadata(), fields));
  if (replay.metadata().container == Container::kPipe) {
    replay.OnRound([&] { std::ignore = out.Flush(); });
  }
  const std::unique_ptr<ScriptPrinter> printer =
      (options.json ? NewJsonPrinter : NewTextPrinter)(options, replay, out);
  while (const Event* event = out.ok() ? replay.Next() : nullptr) {
    if (event->index >= fields.size()) PERFRIG_TRY(AddEvents(options, replay.metadata(), fields));
    const ThreadSample sampled = replay.sampled();
    if (!fields[event->index].empty() && replay.filter().Selects(replay.machine(), sampled)) {
      printer->Print(*event, fields[event->index], sampled);
    }
  }
  return replay.status();
}

}  // namespace

Result<void> PerfScript(const PerfScriptOptions& options, TextSink& out) {
  const std::unique_ptr<Replay> replay = PERFRIG_TRY(Replay::Open(options.replay));
  Result<void> printed = PrintSamples(options, *replay, out);
  PERFRIG_TRY(out.Flush());
  return printed;
}

}  // namespace perfrig
