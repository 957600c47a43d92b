#include "harness/core/abi/records.h"

#include "harness/core/abi/framing.h"
#include "harness/core/abi/wire_io.h"

namespace perfrig {
namespace {

template <size_t... Index>
constexpr bool InTypeOrder(std::index_sequence<Index...> /*indices*/) {
  return ((Raw(std::variant_alternative_t<Index, RecordBody>::kType) == Index + 1) && ...);
}
constexpr auto kBodyIndices = std::make_index_sequence<std::variant_size_v<RecordBody>>();
static_assert(InTypeOrder(kBodyIndices));

// The layout of each record's body.
template <typename Io>
struct BodyLayouts {
  void operator()(OneOf<MmapRecord> auto& r) {
    io(r.pid, r.tid, r.start, r.size, r.offset);
    io.Text(r.path);
  }
  void operator()(OneOf<Mmap2Record> auto& r) {
    io(r.pid, r.tid, r.start, r.size, r.offset);
    if (misc.Has(MiscBit::kMmapBuildId)) {
      const size_t size = std::min<size_t>(io.template Length<uint8_t>(r.build_id.size()),
                                           Mmap2Record::kLongestBuildId);
      io.Padding(3);
      io.Array(r.build_id, size);
      io.Padding(Mmap2Record::kLongestBuildId - size);
    } else {
      io(r.device_major, r.device_minor, r.inode, r.inode_generation);
    }
    io(r.protection, r.flags);
    io.Text(r.path);
  }
  void operator()(OneOf<LostRecord> auto& r) { io(r.id, r.lost); }
  void operator()(OneOf<CommRecord> auto& r) {
    io(r.pid, r.tid);
    io.Text(r.comm);
  }
  void operator()(OneOf<ForkRecord, ExitRecord> auto& r) {
    io(r.pid, r.parent_pid, r.tid, r.parent_tid, r.time);
  }
  void operator()(OneOf<ThrottleRecord, UnthrottleRecord> auto& r) {
    io(r.time, r.id, r.stream_id);
  }
  void operator()(OneOf<ReadRecord> auto& r) {
    io(r.pid, r.tid);
    DescribeCounterReading(io, layout.read_format, r.reading);
  }
  void operator()(OneOf<AuxRecord> auto& r) { io(r.offset, r.size, r.flags); }
  void operator()(OneOf<ItraceStartRecord> auto& r) { io(r.pid, r.tid); }
  void operator()(OneOf<LostSamplesRecord> auto& r) { io(r.lost); }
  // A switch has no body, and sample.cpp has a sample's.
  void operator()(OneOf<SwitchRecord, Sample> auto& /*record*/) {}
  void operator()(OneOf<SwitchCpuWideRecord> auto& r) { io(r.other_pid, r.other_tid); }
  void operator()(OneOf<NamespacesRecord> auto& r) {
    io(r.pid, r.tid);
    io.Resize(r.links, io.template Length<uint64_t>(r.links.size()), sizeof(NamespaceLink));
    for (auto& link : r.links) io(link.device, link.inode);
  }
  void operator()(OneOf<KsymbolRecord> auto& r) {
    io(r.start, r.size, r.kind, r.flags);
    io.Text(r.name);
  }
  void operator()(OneOf<BpfEventRecord> auto& r) {
    io(r.kind, r.flags, r.program_id);
    io.Array(r.tag, 8);
  }
  void operator()(OneOf<CgroupRecord> auto& r) {
    io(r.id);
    io.Text(r.path);
  }
  void operator()(OneOf<TextPokeRecord> auto& r) {
    io(r.address);
    const size_t old_size = io.template Length<uint16_t>(r.old_bytes.size());
    const size_t new_size = io.template Length<uint16_t>(r.new_bytes.size());
    io.Array(r.old_bytes, old_size);
    io.Array(r.new_bytes, new_size);
    const size_t used = 2 * sizeof(uint16_t) + old_size + new_size;
    io.Padding(AlignUp(used, sizeof(uint64_t)) - used);
  }
  void operator()(OneOf<AuxOutputHwIdRecord> auto& r) { io(r.hardware_id); }
  void operator()(OneOf<CallchainDeferredRecord> auto& r) {
    io(r.cookie);
    io.Array(r.callchain, io.template Length<uint64_t>(r.callchain.size()));
  }

  Io& io;
  const SampleLayout& layout;
  Misc misc;
};

void DescribeTrailer(auto& io, SampleType fields, auto& id) {
  using enum SampleField;
  io.If(fields.Has(kTid), id.pid, Pid::kNone);
  io.If(fields.Has(kTid), id.tid, Tid::kNone);
  io.If(fields.Has(kTime), id.time);
  io.If(fields.Has(kId), id.id);
  io.If(fields.Has(kStreamId), id.stream_id);
  io.If(fields.Has(kCpu), id.cpu, Cpu::kNone);
  if (fields.Has(kCpu)) io.Padding(sizeof(uint32_t));
  io.If(fields.Has(kIdentifier), id.identifier);
}

template <size_t... Index>
void EmplaceBody(RecordType type, RecordBody& body, std::index_sequence<Index...> /*indices*/) {
  ((Raw(type) == Index + 1 ? void(body.emplace<Index>()) : void()), ...);
}

}  // namespace

Result<Record> DecodeRecord(const SampleLayout& layout, const RecordView& view) {
  if (!IsDecodable(view.type)) return Fail("record type {} is not a kernel's", Raw(view.type));
  Record record{.misc = view.misc};
  EmplaceBody(view.type, record.body, kBodyIndices);
  if (auto* sample = std::get_if<Sample>(&record.body)) {
    PERFRIG_TRY(DecodeSample(layout, view, *sample));
    return record;
  }
  const size_t body_size =
      view.body.size() - std::min<size_t>(layout.trailer_size, view.body.size());
  WireReader body(view.body.first(body_size), view.order);
  std::visit(BodyLayouts<WireReader>{body, layout, view.misc}, record.body);
  WireReader trailer(view.body.subspan(body_size), view.order);
  DescribeTrailer(trailer, layout.trailer, record.sample_id);
  if (!body.cursor().ok() || !trailer.cursor().ok()) return TooShort(view);
  return record;
}

Result<void> EncodeRecord(const SampleLayout& layout, const Record& record, ByteWriter& out) {
  const size_t start = out.size();
  WireWriter io(out);
  io(record.type(), record.misc, uint16_t{0});
  if (const auto* sample = record.As<Sample>()) {
    EncodeSampleBody(layout, *sample, out);
  } else {
    std::visit(BodyLayouts<WireWriter>{io, layout, record.misc}, record.body);
    DescribeTrailer(io, layout.trailer, record.sample_id);
  }
  return EndRecord(record.type(), start, out);
}

}  // namespace perfrig
