#include "harness/core/perfdata/tool_records.h"

#include "harness/core/abi/framing.h"
#include "harness/core/abi/records.h"
#include "harness/core/perfdata/stored_fields.h"

namespace perfrig {
namespace {

constexpr size_t kWord = sizeof(uint64_t);
constexpr size_t kLongestBuildId = Mmap2Record::kLongestBuildId;

enum class CpuEncoding : uint16_t { kList, kMask, kRange };
constexpr uint16_t kAnyCpu = UINT16_MAX;

void ReadCpuMask(ByteCursor& in, std::vector<Cpu>& cpus) {
  const auto words = in.Read<uint16_t>();
  const bool wide = in.Read<uint16_t>() == kWord;
  if (wide) in.Skip(sizeof(uint32_t));
  for (int word = 0; word < words && in.ok(); ++word) {
    for (uint64_t bits = wide ? in.Read<uint64_t>() : in.Read<uint32_t>(); bits != 0;
         bits &= bits - 1) {
      cpus.push_back(Cpu{word * (wide ? 64 : 32) + std::countr_zero(bits)});
    }
  }
}

void CpuSet(WireReader& io, std::vector<Cpu>& cpus) {
  ByteCursor& in = io.cursor();
  switch (in.Read<CpuEncoding>()) {
    case CpuEncoding::kList:
      io.Resize(cpus, in.Read<uint16_t>(), sizeof(uint16_t));
      for (Cpu& cpu : cpus) {
        const auto number = in.Read<uint16_t>();
        cpu = number == kAnyCpu ? Cpu::kNone : Cpu{number};
      }
      return;
    case CpuEncoding::kMask:
      return ReadCpuMask(in, cpus);
    case CpuEncoding::kRange: {
      if (in.Read<uint8_t>() != 0) cpus.push_back(Cpu::kNone);
      in.Skip(1);
      const int first = in.Read<uint16_t>();
      const int last = in.Read<uint16_t>();
      for (int cpu = first; cpu <= last && cpu != kAnyCpu; ++cpu) cpus.push_back(Cpu{cpu});
      return;
    }
  }
  in.Require(UINT64_MAX);
}

void CpuSet(WireWriter& io, const std::vector<Cpu>& cpus) {
  io(CpuEncoding::kList, static_cast<uint16_t>(cpus.size()));
  for (const Cpu cpu : cpus) io(static_cast<uint16_t>(cpu));
  const size_t used = (2 + cpus.size()) * sizeof(uint16_t);
  io.Padding(AlignUp(used, kWord) - used);
}

// The layout of each record's body. An AttrRecord's attr comes before it.
template <typename Io>
struct BodyLayouts {
  void operator()(OneOf<AttrRecord> auto& r) { stored::FinalWords(io, r.ids); }
  void operator()(OneOf<EventTypeRecord> auto& r) {
    io(r.config);
    stored::FinalText(io, r.name, kWord);
  }
  void operator()(OneOf<TracingDataRecord> auto& r) {
    io(r.payload_size);
    if (stored::HasMore(io)) io.Padding(sizeof(uint32_t));
  }
  void operator()(OneOf<BuildIdEntry> auto& r) {
    io(r.machine);
    stored::RawBytes(io, r.build_id, kLongestBuildId);
    const size_t size = io.template Length<uint8_t>(std::min(r.build_id.size(), kLongestBuildId));
    io.Padding(3);
    stored::FinalText(io, r.path, stored::kTextAlignment);
    if constexpr (Io::kReads) {
      r.mode = misc.mode();
      if (misc.Has(MiscBit::kBuildIdSize)) r.build_id.resize(std::min(size, kLongestBuildId));
    } else {
      io.Padding(sizeof(uint32_t));  // To a whole word, which perf 7.2 demands of a record.
      misc = Misc(r.mode, MiscBit::kBuildIdSize);
    }
  }
  void operator()(OneOf<FinishedRoundRecord, FinishedInitRecord> auto& /*record*/) {}
  void operator()(OneOf<IdIndexRecord> auto& r) {
    stored::List<uint64_t>(io, r.rows, 4 * kWord,
                           [&](auto& row) { io(row.id, row.ring, row.cpu, row.tid); });
  }
  void operator()(OneOf<AuxtraceInfoRecord> auto& r) {
    io(r.kind);
    io.Padding(sizeof(uint32_t));
    stored::FinalWords(io, r.words);
  }
  void operator()(OneOf<AuxtraceRecord> auto& r) {
    io(r.payload_size, r.offset, r.reference, r.ring, r.tid, r.cpu);
    io.Padding(sizeof(uint32_t));
  }
  void operator()(OneOf<AuxtraceErrorRecord> auto& r) {
    io(r.kind, r.code, r.cpu, r.pid, r.tid);
    const bool timed = io.template Length<uint32_t>(1) != 0;
    io(r.ip);
    io.If(timed, r.time);
    stored::FinalText(io, r.message, kWord);
  }
  void operator()(OneOf<ThreadMapRecord> auto& r) {
    stored::List<uint64_t>(io, r.threads, 3 * kWord, [&](auto& row) {
      io(row.tid);
      stored::FixedText(io, row.comm, 2 * kWord);
    });
  }
  void operator()(OneOf<CpuMapRecord> auto& r) { CpuSet(io, r.cpus); }
  void operator()(OneOf<StatConfigRecord> auto& r) {
    stored::List<uint64_t>(io, r.settings, 2 * kWord, [&](auto& row) { io(row.key, row.value); });
  }
  void operator()(OneOf<StatRecord> auto& r) {
    io(r.id, r.cpu_index, r.thread_index, r.value, r.time_enabled, r.time_running);
  }
  void operator()(OneOf<StatRoundRecord> auto& r) { io(r.kind, r.time); }
  void operator()(OneOf<EventUpdateRecord> auto& r) {
    using Kind = EventUpdateRecord::Kind;
    io(r.kind, r.id);
    if (r.kind == Kind::kUnit || r.kind == Kind::kName) stored::FinalText(io, r.text, kWord);
    if (r.kind == Kind::kScale) io(r.scale);
    if (r.kind == Kind::kCpus) CpuSet(io, r.cpus);
  }
  void operator()(OneOf<TimeConvRecord> auto& r) {
    io(r.shift, r.multiplier, r.zero);
    if (!stored::HasMore(io)) return;
    io(r.cycles, r.mask, r.has_zero, r.is_short);
    io.Padding(6);
  }
  void operator()(OneOf<FeatureRecord> auto& r) {
    io(r.feature);
    stored::Rest(io, r.stored);
  }
  void operator()(OneOf<BpfMetadataRecord> auto& r) {
    constexpr size_t kProgramSize = 512;
    constexpr size_t kKeySize = 64;
    constexpr size_t kValueSize = 256;
    stored::FixedText(io, r.program, kProgramSize);
    stored::List<uint64_t>(io, r.entries, kKeySize + kValueSize, [&](auto& entry) {
      stored::FixedText(io, entry.name, kKeySize);
      stored::FixedText(io, entry.value, kValueSize);
    });
  }
  void operator()(OneOf<SchedstatCpuRecord, SchedstatDomainRecord> auto& r) {
    io(r.time, r.cpu, r.version, r.domain);
    stored::Rest(io, r.counters);
  }

  Io& io;
  Misc misc;
};

template <size_t... Index>
std::optional<ToolRecord> EmptyRecord(RecordType type, std::index_sequence<Index...> /*indices*/) {
  std::optional<ToolRecord> record;
  ((std::variant_alternative_t<Index, ToolRecord>::kType == type
        ? void(record.emplace(std::in_place_index<Index>))
        : void()),
   ...);
  return record;
}

}  // namespace

bool IsToolRecord(RecordType type) {
  return !IsKernelRecord(type) && !RecordTypeName(type).empty() && !IsCompressed(type);
}

Result<ToolRecord> DecodeToolRecord(const RecordView& view) {
  std::optional<ToolRecord> record =
      EmptyRecord(view.type, std::make_index_sequence<std::variant_size_v<ToolRecord>>());
  if (!record) return Fail("record type {} is not a tool's", Raw(view.type));
  WireReader io(view.body, view.order);
  if (auto* event = std::get_if<AttrRecord>(&*record)) {
    event->attr = PERFRIG_TRY(DecodeAttr(view.body, view.order));
    io.Padding(event->attr.size);
  }
  std::visit(BodyLayouts<WireReader>{io, view.misc}, *record);
  if (!io.cursor().ok()) return TooShort(view);
  return std::move(*record);
}

Result<void> EncodeToolRecord(const ToolRecord& record, ByteWriter& out) {
  const size_t start = out.size();
  const RecordType type = std::visit([](const auto& body) { return body.kType; }, record);
  WireWriter io(out);
  io(type, Misc(), uint16_t{0});
  if (const auto* event = std::get_if<AttrRecord>(&record)) EncodeAttr(event->attr, out);
  BodyLayouts<WireWriter> layouts{io};
  std::visit(layouts, record);
  out.Overwrite(start + offsetof(RecordHeader, misc), layouts.misc);
  return EndRecord(type, start, out);
}

}  // namespace perfrig
