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

// Whether anything but the frames' text reads the objects: an unwinder does, as do these fields.
bool ReadsObjects(ScriptFields fields, const Sample& sample) {
  using enum ScriptField;
  return fields.Has(kTrace) || (fields.Has(kAddr | kBranchStack) && fields.Has(kSymbol | kDso)) ||
         !sample.user_registers.values.empty();
}

Result<void> PrintSamples(const PerfScriptOptions& options, Replay& replay,
                          ScriptPrinter& printer) {
  std::vector<ScriptFields> fields;
  PERFRIG_TRY(AddEvents(options, replay.metadata(), fields));
  ScriptOutput& output = printer.output();
  if (!replay.filter().symbols.empty()) output.StopWorker();
  if (replay.metadata().container == Container::kPipe) replay.OnRound([&] { output.Flush(); });
  while (const Event* event = output.ok() ? replay.Next() : nullptr) {
    if (event->index >= fields.size()) PERFRIG_TRY(AddEvents(options, replay.metadata(), fields));
    const ScriptFields chosen = fields[event->index];
    const ThreadSample sampled = replay.sampled();
    if (chosen.empty() || !replay.filter().Selects(replay.machine(), sampled)) continue;
    if (ReadsObjects(chosen, sampled.sample)) output.StopWorker();
    printer.Print(*event, chosen, sampled);
    output.EndSample();
  }
  return replay.status();
}

}  // namespace

Result<void> PerfScript(const PerfScriptOptions& options, TextSink& out) {
  const std::unique_ptr<Replay> replay = PERFRIG_TRY(Replay::Open(options.replay));
  const std::unique_ptr<ScriptPrinter> printer =
      (options.json ? NewJsonPrinter : NewTextPrinter)(options, *replay, out);
  Result<void> printed = PrintSamples(options, *replay, *printer);
  printer->output().Finish();
  PERFRIG_TRY(out.Flush());
  return printed;
}

}  // namespace perfrig
