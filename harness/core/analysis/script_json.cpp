// `script` as JSON Lines: an object for each sample, whose keys are the names of the fields.
// Addresses are hex strings, since many JSON readers round numbers above 2^53.

#include "harness/core/abi/data_src.h"
#include "harness/core/analysis/script_printer.h"

namespace perfrig {
namespace {

using enum ScriptField;

std::string JsonHex(uint64_t value) {
  std::string text = "\"0x";
  AppendHex(text, value);
  return text += '"';
}

// The members that describe a location, each after a comma.
std::string PlaceMembers(const CodeFrame& frame, ScriptFields fields, std::string_view prefix) {
  const Location& at = frame.location;
  std::string text;
  const auto add = [&](ScriptField field, std::string_view name, const std::string& value) {
    if (fields.Has(field)) text.append(",\"").append(prefix).append(name).append("\":") += value;
  };
  add(kSymbol, "sym", at.symbol ? JsonString(frame.function()) : "null");
  add(kSymbolOffset, "symoff", at.symbol ? std::to_string(at.offset - at.symbol->start) : "null");
  add(kDso, "dso", at.dso ? JsonString(at.dso->name()) : "null");
  if (fields.Has(kSourceLine)) {
    const std::string line = frame.SourceLine();
    add(kSourceLine, "srcline", line.empty() ? "null" : JsonString(line));
  }
  return text;
}

// In a stack a frame is an object. Alone, it is the value of "ip" and the members that follow it.
void PrintFrameStart(Address address, FramePlace place, TextSink& out) {
  if (place == FramePlace::kLaterInStack) out.Append(',');
  if (place != FramePlace::kAlone) out.Append("{\"ip\":");
  out.Append("\"0x");
  out.AppendHex(Raw(address));
}

void AppendFrameRest(const CodeFrame& frame, ScriptFields fields, bool in_stack,
                     std::string& text) {
  text += '"' + PlaceMembers(frame, fields, "");
  if (frame.is_inlined()) text += ",\"inlined\":true";
  if (in_stack) text += '}';
}

class JsonPrinter : public ScriptPrinter {
 public:
  using ScriptPrinter::ScriptPrinter;

  void Print(const Event& event, ScriptFields fields, const ThreadSample& sampled) override {
    const Sample& sample = sampled.sample;
    fields_ = fields;
    separator_ = {};
    out_.Append('{');
    if (Key(kComm, "comm")) out_.Append(JsonString(sampled.thread.comm()));
    if (Key(kPid, "pid")) out_.Append(std::to_string(Raw(sample.pid)));
    if (Key(kTid, "tid")) out_.Append(std::to_string(Raw(sample.tid)));
    if (Key(kCpu, "cpu")) out_.Append(std::to_string(Raw(sample.cpu)));
    if (Key(kTime, "time")) out_.AppendDecimal(sample.time);
    if (Key(kPeriod, "period")) out_.AppendDecimal(sample.period);
    if (Key(kEvent, "event")) out_.Append(JsonString(event.name));
    if (Key(kTrace, "trace")) out_.Append(JsonString(replay_.TraceText()));
    if (Key(kIp, "ip")) PrintCode(sampled);
    PrintMemoryAccess(sampled);
    if (Key(kInterruptRegisters, "iregs")) {
      PrintRegisters(sample.interrupt_registers, sampled.attr.sample_regs_intr);
    }
    if (Key(kUserRegisters, "uregs")) {
      PrintRegisters(sample.user_registers, sampled.attr.sample_regs_user);
    }
    if (Key(kBranchStack, "brstack")) PrintBranches(sample.branches);
    out_.Append("}\n");
  }

 private:
  // Starts a member, if its field is chosen.
  bool Key(ScriptField field, std::string_view name) {
    if (!fields_.Has(field)) return false;
    out_.Append(std::exchange(separator_, ","));
    out_.Append('"');
    out_.Append(name);
    out_.Append("\":");
    return true;
  }

  void PrintCode(const ThreadSample& sampled) {
    PrintSampledFrame(fields_, sampled);
    if (!ShowsStack(fields_, sampled.attr)) return;
    out_.Append(",\"callchain\":[");
    PrintStack(fields_, sampled);
    out_.Append(']');
  }

  void PrintMemoryAccess(const ThreadSample& sampled) {
    const Sample& sample = sampled.sample;
    if (Key(kAddr, "addr")) {
      out_.Append(JsonHex(Raw(sample.addr)));
      if (IsFaultAddress(sampled.attr)) {
        const Location data = machine_.ResolveEitherSide(sampled.thread, sampled.mode, sample.addr);
        out_.Append(PlaceMembers({data}, fields_.Without(kSourceLine), "addr_"));
      }
    }
    if (Key(kDataSrc, "data_src")) out_.Append(JsonHex(sample.data_src));
    if (Key(kDataSrc, "data_src_text")) {
      out_.Append(JsonString(DataSourceText(DataSource::FromBits(sample.data_src))));
    }
    if (Key(kWeight, "weight")) out_.AppendDecimal(sample.weight);
    if (Key(kInstructionLatency, "ins_lat")) out_.AppendDecimal(sample.weight2);
    if (Key(kRetireLatency, "retire_lat")) out_.AppendDecimal(sample.weight3);
    if (Key(kPhysAddr, "phys_addr")) out_.Append(JsonHex(sample.phys_addr));
    if (Key(kDataPageSize, "data_page_size")) out_.AppendDecimal(sample.data_page_size);
    if (Key(kCodePageSize, "code_page_size")) out_.AppendDecimal(sample.code_page_size);
  }

  void PrintRegisters(const Registers& registers, uint64_t mask) {
    out_.Append("{\"abi\":");
    out_.AppendDecimal(registers.abi);
    ForEachRegister(registers, mask, [&](const std::string& name, uint64_t value) {
      out_.Append(",\"" + name + "\":" + JsonHex(value));
    });
    out_.Append('}');
  }

  void PrintBranches(const BranchStack& branches) {
    std::string_view separator;
    out_.Append('[');
    for (const BranchEntry branch : branches.entries) {
      out_.Append(fmt::format(R"({}{{"from":"{:#x}","to":"{:#x}","predicted":{},"mispredicted":{},)"
                              R"("in_tx":{},"abort":{},"cycles":{},"type":"{}"}})",
                              std::exchange(separator, ","), branch.from, branch.to,
                              branch.predicted != 0, branch.mispredicted != 0,
                              branch.in_transaction != 0, branch.abort != 0,
                              uint64_t{branch.cycles}, BranchTypeName(branch)));
    }
    out_.Append(']');
  }

  ScriptFields fields_;
  std::string_view separator_;
};

}  // namespace

std::unique_ptr<ScriptPrinter> NewJsonPrinter(const PerfScriptOptions& options, Replay& replay,
                                              TextSink& out) {
  return std::make_unique<JsonPrinter>(options, replay,
                                       FrameFormat{PrintFrameStart, AppendFrameRest}, out);
}

}  // namespace perfrig
