// The text of `perf script`, byte for byte.

#include "harness/core/abi/data_src.h"
#include "harness/core/analysis/script_printer.h"
#include "harness/core/analysis/sort_keys.h"

namespace perfrig {
namespace {

using enum ScriptField;

constexpr size_t kWordWidth = 16;
constexpr size_t kTaskWidth = 7;

void AppendSymbol(const CodeFrame& frame, ScriptFields fields, std::string& text) {
  const Location& at = frame.location;
  text += ' ';
  text += at.symbol ? frame.function() : "[unknown]";
  if (at.symbol && fields.Has(kSymbolOffset)) {
    text += "+0x";
    AppendHex(text, at.offset - at.symbol->start);
  }
}

void AppendDso(const Location& location, std::string& text) {
  text += " (";
  text += location.dso ? std::string_view(location.dso->name()) : "[unknown]";
  text += ')';
}

void AppendBranchFlags(const BranchEntry& branch, std::string& text) {
  constexpr auto kSpeculation = std::to_array<const char*>(
      {"-", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH", "SPEC_CORRECT_PATH"});
  const char prediction = branch.predicted ? 'P' : branch.mispredicted ? 'M' : '-';
  text +=
      {'/', prediction, '/', branch.in_transaction ? 'X' : '-', '/', branch.abort ? 'A' : '-', '/'};
  text += std::to_string(branch.cycles) + '/' + BranchTypeName(branch) + '/';
  text += kSpeculation[branch.speculation];
  text += ' ';
}

void PrintFrameStart(Address address, FramePlace place, TextSink& out) {
  out.Append(place == FramePlace::kAlone ? ' ' : '\t');
  out.AppendHex(Raw(address), kWordWidth);
}

void AppendFrameRest(const CodeFrame& frame, ScriptFields fields, bool in_stack,
                     std::string& text) {
  const Location& at = frame.location;
  if (fields.Has(kSymbol)) AppendSymbol(frame, fields, text);
  if (fields.Has(kDso) && !frame.is_inlined()) AppendDso(at, text);
  if (fields.Has(kSourceLine) && at.dso) {
    const std::string line = frame.SourceLine();
    text += "\n  " + (line.empty() ? ObjectAndAddress(at) : line);
  }
  if (frame.is_inlined()) text += " (inlined)";
  if (in_stack) text += '\n';
}

class TextPrinter : public ScriptPrinter {
 public:
  using ScriptPrinter::ScriptPrinter;

  void Print(const Event& event, ScriptFields fields, const ThreadSample& sampled) override {
    const Sample& sample = sampled.sample;
    PrintTask(fields, sampled);
    if (fields.Has(kTime)) PrintTime(sample.time);
    if (fields.Has(kPeriod)) {
      out_.AppendDecimal(sample.period, 10);
      out_.Append(' ');
    }
    if (fields.Has(kEvent)) PrintEventName(event);
    if (fields.Has(kTrace)) out_.Append(replay_.TraceText());
    if (fields.Has(kAddr)) PrintAddr(fields, sampled);
    if (fields.Has(kDataSrc)) PrintDataSource(sample.data_src);
    if (fields.Has(kWeight)) out_.AppendDecimal(sample.weight, kWordWidth);
    if (fields.Has(kInstructionLatency)) out_.AppendDecimal(sample.weight2, kWordWidth);
    if (fields.Has(kRetireLatency)) out_.AppendDecimal(sample.weight3, kWordWidth);
    if (fields.Has(kIp)) PrintCode(fields, sampled);
    if (fields.Has(kInterruptRegisters | kUserRegisters | kBranchStack | kPhysAddr | kDataPageSize |
                   kCodePageSize)) {
      PrintAfterCode(fields, sampled);
    }
    out_.Append('\n');
  }

 private:
  void PrintSigned(int32_t number, size_t width) {
    number < 0 ? out_.AppendRight(std::to_string(number), width)
               : out_.AppendDecimal(number, width);
  }

  void PrintTask(ScriptFields fields, const ThreadSample& sampled) {
    const Sample& sample = sampled.sample;
    if (fields.Has(kComm)) {
      out_.AppendRight(sampled.thread.comm(), ShowsStack(fields, sampled.attr) ? 0 : kWordWidth);
      out_.Append(' ');
    }
    if (fields.Has(kPid | kTid)) {
      PrintSigned(fields.Has(kPid) ? Raw(sample.pid) : Raw(sample.tid), kTaskWidth);
      if (fields.HasAll(kPid | kTid)) {
        out_.Append('/');
        out_.AppendLeft(std::to_string(Raw(sample.tid)), kTaskWidth);
      }
      out_.Append(' ');
    }
    if (fields.Has(kCpu)) {
      out_.Append('[');
      Raw(sample.cpu) < 0 ? out_.Append(fmt::format("{:03}", sample.cpu))
                          : out_.AppendDecimal(Raw(sample.cpu), 3, '0');
      out_.Append("] ");
    }
  }

  void PrintTime(uint64_t time) {
    constexpr uint64_t kSecond = 1'000'000'000;
    out_.AppendDecimal(time / kSecond, 5);
    out_.Append('.');
    options_.nanoseconds ? out_.AppendDecimal(time % kSecond, 9, '0')
                         : out_.AppendDecimal(time % kSecond / 1000, 6, '0');
    out_.Append(": ");
  }

  void PrintEventName(const Event& event) {
    if (name_width_ == 0) {
      for (const Event& e : replay_.metadata().events)
        name_width_ = std::max(name_width_, e.name.size());
    }
    out_.AppendRight(event.name, name_width_);
    out_.Append(": ");
  }

  void PrintAddr(ScriptFields fields, const ThreadSample& sampled) {
    text_.clear();
    AppendHex(text_, Raw(sampled.sample.addr), kWordWidth);
    if (IsFaultAddress(sampled.attr) && fields.Has(kSymbol | kDso)) {
      const Location data =
          machine_.ResolveEitherSide(sampled.thread, sampled.mode, sampled.sample.addr);
      if (fields.Has(kSymbol)) AppendSymbol({data}, fields, text_);
      if (fields.Has(kDso)) AppendDso(data, text_);
    }
    out_.Append(text_);
  }

  // perf pads to the widest so far.
  void PrintDataSource(uint64_t bits) {
    text_.clear();
    AppendHex(text_, bits, kWordWidth);
    text_ += ' ' + DataSourceText(DataSource::FromBits(bits));
    data_source_width_ = std::max(data_source_width_, text_.size());
    out_.AppendLeft(text_, data_source_width_);
  }

  void PrintCode(ScriptFields fields, const ThreadSample& sampled) {
    if (!ShowsStack(fields, sampled.attr)) return PrintSampledFrame(fields, sampled);
    out_.Append('\n');
    PrintStack(fields, sampled);
  }

  void PrintAfterCode(ScriptFields fields, const ThreadSample& sampled) {
    const Sample& sample = sampled.sample;
    text_.clear();
    if (fields.Has(kInterruptRegisters)) {
      AppendRegisters(sample.interrupt_registers, sampled.attr.sample_regs_intr);
    }
    if (fields.Has(kUserRegisters)) {
      AppendRegisters(sample.user_registers, sampled.attr.sample_regs_user);
    }
    if (fields.Has(kBranchStack)) AppendBranches(fields, sampled);
    if (fields.Has(kPhysAddr)) AppendHex(text_, sample.phys_addr, kWordWidth);
    if (fields.Has(kDataPageSize)) text_ += ' ' + PageSizeText(sample.data_page_size);
    if (fields.Has(kCodePageSize)) text_ += ' ' + PageSizeText(sample.code_page_size);
    out_.Append(text_);
  }

  void AppendRegisters(const Registers& registers, uint64_t mask) {
    constexpr size_t kNameWidth = 5;
    if (registers.abi == 0) return;
    text_ += fmt::format(" ABI:{} ", registers.abi);
    ForEachRegister(registers, mask, [&](const std::string& name, uint64_t value) {
      text_.append(kNameWidth - std::min(name.size(), kNameWidth), ' ').append(name).append(":0x");
      AppendHex(text_, value);
      text_ += ' ';
    });
  }

  void AppendBranches(ScriptFields fields, const ThreadSample& sampled) {
    const auto append_end = [&](std::string_view before, Address address) {
      text_ += before;
      AppendHex(text_, Raw(address));
      if (!fields.Has(kDso)) return;
      AppendDso(machine_.ResolveEitherSide(sampled.thread, sampled.mode, address), text_);
    };
    for (const BranchEntry branch : sampled.sample.branches.entries) {
      append_end(" 0x", branch.from);
      append_end("/0x", branch.to);
      AppendBranchFlags(branch, text_);
    }
  }

  std::string text_;
  size_t name_width_ = 0;
  size_t data_source_width_ = 0;
};

}  // namespace

std::unique_ptr<ScriptPrinter> NewTextPrinter(const PerfScriptOptions& options, Replay& replay,
                                              TextSink& out) {
  return std::make_unique<TextPrinter>(options, replay,
                                       FrameFormat{PrintFrameStart, AppendFrameRest}, out);
}

}  // namespace perfrig
