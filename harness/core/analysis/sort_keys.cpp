#include "harness/core/analysis/sort_keys.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "harness/core/abi/data_src.h"
#include "harness/core/analysis/text_sink.h"
#include "harness/core/base/text.h"

namespace perfrig {
namespace {

using enum SortKey::Kind;

KeyValue Comm(const KeySource& source) { return {.text = source.sampled.thread.name}; }

template <auto Field>
KeyValue Number(const KeySource& source) {
  return {static_cast<uint64_t>(source.sampled.sample.*Field)};
}

KeyValue Trace(const KeySource& source) {
  const bool is_tracepoint = source.sampled.attr.type == EventType::kTracepoint;
  return {.text = source.texts.Intern(is_tracepoint ? source.trace : "N/A")};
}

template <auto Order, std::string (*Text)(const DataSource&)>
KeyValue MemoryField(const KeySource& source) {
  const DataSource access = DataSource::FromBits(source.sampled.sample.data_src);
  return {(access.*Order).bits(), source.texts.Intern(Text(access))};
}

template <auto Field>
KeyValue PageSize(const KeySource& source) {
  const uint64_t size = source.sampled.sample.*Field;
  return {size, source.texts.Intern(PageSizeText(size))};
}

KeyValue DataSymbol(const KeySource& source) {
  const ThreadSample& sampled = source.sampled;
  const Location data = source.machine.Resolve(sampled.thread, sampled.mode, sampled.sample.addr);
  const uint64_t address = Raw(data.address);
  return {address,
          source.texts.Intern(data.symbol ? SymbolText({data}) : AddressText(data.mode, address))};
}

KeyValue DataObject(const KeySource& source) {
  const ThreadSample& sampled = source.sampled;
  const Dso* dso = source.machine.FindObject(sampled.thread, sampled.mode, sampled.sample.addr).dso;
  return {dso == nullptr, source.texts.Intern(dso ? dso->short_name() : "[unknown]")};
}

KeyValue PhysicalAddress(const KeySource& source) {
  const uint64_t address = source.sampled.sample.phys_addr;
  return {address, source.texts.Intern(AddressText(source.sampled.mode, address))};
}

// An abbreviation stands for the first name that it fits.
constexpr auto kSortKeys = std::to_array<SortKey>({
    {"pid", "    Pid:Command", kThread, Number<&Sample::tid>},
    {"comm", "Command", kComm, Comm},
    {"dso", "Shared Object", kDso},
    {"symbol", "Symbol", kSymbol},
    {"cpu", "CPU", kCpu, Number<&Sample::cpu>},
    {"srcline", "Source:Line", kSourceLine},
    {"trace", "Trace output", kTrace, Trace},
    {"local_weight", "Local Weight", kPlain, Number<&Sample::weight>},
    {"weight", "Weight", kSummed, Number<&Sample::weight>, 12},
    {"local_ins_lat", "Local INSTR Latency", kPlain, Number<&Sample::weight2>},
    {"ins_lat", "INSTR Latency", kSummed, Number<&Sample::weight2>},
    {"local_p_stage_cyc", "Local Retire Latency", kPlain, Number<&Sample::weight3>},
    {"p_stage_cyc", "Retire Latency", kSummed, Number<&Sample::weight3>},
    {"code_page_size", "Code Page Size", kPlain, PageSize<&Sample::code_page_size>},
    {"symbol_daddr", "Data Symbol", kDataSymbol, DataSymbol, 22},
    {"dso_daddr", "Data Object", kPlain, DataObject},
    {"locked", "Locked", kPlain, MemoryField<&DataSource::lock, MemLockText>},
    {"tlb", "TLB access", kPlain, MemoryField<&DataSource::tlb, MemTlbText>, 22},
    {"mem", "Memory access", kPlain, MemoryField<&DataSource::level, MemLevelText>, 39},
    {"snoop", "Snoop", kPlain, MemoryField<&DataSource::snoop, MemSnoopText>, 12},
    {"blocked", "Blocked", kPlain, MemoryField<&DataSource::block, MemBlockText>, 10},
    {"phys_daddr", "Data Physical Address", kPlain, PhysicalAddress, 22},
    {"data_page_size", "Data Page Size", kPlain, PageSize<&Sample::data_page_size>, 22},
});

Result<const SortKey*> FindSortKey(const std::string& word) {
  std::vector<std::string> names;
  for (const SortKey& key : kSortKeys) {
    if (key.name.starts_with(absl::AsciiStrToLower(word))) return &key;
    names.emplace_back(key.name);
  }
  return Fail("{}", UnknownWordMessage("or unsupported sort key", word, names));
}

}  // namespace

Result<SortKeys> ParseSortKeys(std::string_view text) {
  SortKeys keys;
  const std::vector<std::string> words =
      absl::StrSplit(std::string(text), absl::ByAnyChar(", "), absl::SkipEmpty());
  for (const std::string& word : words) {
    const SortKey* key = PERFRIG_TRY(FindSortKey(word));
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) keys.push_back(key);
  }
  if (keys.empty()) return Fail("no sort key given");
  return keys;
}

bool HasKey(const SortKeys& keys, SortKey::Kind kind) {
  return std::any_of(keys.begin(), keys.end(), [&](const SortKey* k) { return k->kind == kind; });
}

char ModeLetter(CpuMode mode) {
  constexpr std::string_view kLetters = "Hk.HguHH";
  return kLetters[Raw(mode)];
}

std::string SymbolText(const CodeFrame& frame) {
  const Location& location = frame.location;
  std::string text = {'[', ModeLetter(location.mode), ']', ' '};
  text += frame.function();
  if (location.symbol->kind == Symbol::Kind::kObject) {
    text += fmt::format("+{:#x}", location.offset - location.symbol->start);
  }
  if (frame.is_inlined()) text += " (inlined)";
  return text;
}

std::string AddressText(CpuMode mode, uint64_t address) {
  std::string text;
  text.reserve(kAddressTextSize);
  text += {'[', ModeLetter(mode), ']', ' '};
  // printf's "%#x" gives zero no prefix.
  if (address != 0) text += "0x";
  AppendHex(text, address, 16, '0');
  return text;
}

std::string PageSizeText(uint64_t size) { return size == 0 ? "N/A" : SizeText(size); }

}  // namespace perfrig
