#include "harness/subjects/kernel/vocabulary.h"

#include <algorithm>

#include "harness/core/abi/attr_flags.h"

namespace perfrig {
namespace {

Attr SetFlags(Attr attr, FlagNames names, uint64_t value) {
  for (const std::string_view name : names) {
    const auto* flag = std::find_if(kAttrFlags.begin(), kAttrFlags.end(),
                                    [&](const AttrFlag& known) { return known.name == name; });
    if (flag == kAttrFlags.end()) AbandonCase(fmt::format("an attr has no flag '{}'", name));
    flag->Set(attr, value);
  }
  return attr;
}

}  // namespace

Attr Software(SoftwareEvent event) {
  return {.type = EventType::kSoftware, .config = Raw(event), .exclude_kernel = 1, .exclude_hv = 1};
}

Attr Breakpoint(uint32_t type, Address address, uint64_t length) {
  return {.type = EventType::kBreakpoint,
          .exclude_kernel = 1,
          .exclude_hv = 1,
          .bp_type = type,
          .config1 = Raw(address),
          .config2 = length};
}

Attr Stores(int word) { return Breakpoint(kBreakOnWrite, WatchedWord(word), sizeof(uint64_t)); }

Attr InheritedStores(int word) { return With(Stores(word), {"inherit"}); }

Attr Dummy(FlagNames flags) { return With(Software(SoftwareEvent::kDummy), flags); }

Attr With(Attr attr, FlagNames flags) { return SetFlags(attr, flags, 1); }

Attr Without(Attr attr, FlagNames flags) { return SetFlags(attr, flags, 0); }

Attr InKernelToo(const Attr& attr) { return Without(attr, {"exclude_kernel"}); }

Attr Sampling(Attr attr, uint64_t period, SampleType fields) {
  attr.sample_period = period;
  attr.sample_type = fields;
  // Newer kernels want privilege for the kernel's part of a callchain, whatever the event counts.
  attr.exclude_callchain_kernel = attr.exclude_kernel && fields.Has(SampleField::kCallchain);
  return attr;
}

Attr Reading(Attr attr, ReadFormat format) {
  attr.read_format = format;
  return attr;
}

Attr OnClock(Attr attr, clockid_t clock) {
  attr.use_clockid = 1;
  attr.clockid = clock;
  return attr;
}

Cpu SomeCpu(KernelRig& rig) { return rig.cpus().back(); }

Cpu OtherCpu(KernelRig& rig) { return rig.cpus().front(); }

Founder::Founder(KernelRig& rig)
    : cpu(SomeCpu(rig)), task(rig.SpawnOn(cpu)), uninherited(rig.Open(Dummy(), task)) {}

uint64_t CountAt(const Sample& sample) { return sample.read.values[0].value; }

Numbers PagesOf(const std::vector<Seen<Sample>>& samples, Address first) {
  return Each(samples, [&](const Sample& sample) { return (sample.addr - first) / PageSize(); });
}

Numbers Sequence(uint64_t first, size_t count, int64_t step) {
  Numbers numbers;
  for (uint64_t next = first; numbers.size() < count; next += step) numbers.push_back(next);
  return numbers;
}

bool AddCase(std::string_view suite, std::string_view name, const Declared& traits,
             SourceLocation location, std::function<void(KernelRig&)> body) {
  return Registry::Global().Add(CaseDefinition{.suite = std::string(suite),
                                               .name = std::string(name),
                                               .traits = traits.ToTraits(),
                                               .location = std::move(location),
                                               .body = [body](CaseContext& context) {
                                                 KernelRig rig(context);
                                                 body(rig);
                                               }});
}

void PrintTo(const SampleId& id, std::ostream* out) {
  *out << fmt::format("pid {} tid {} time {} id {} stream_id {} cpu {} identifier {}", id.pid,
                      id.tid, id.time, id.id, id.stream_id, id.cpu, id.identifier);
}

void PrintTo(const CounterReading& reading, std::ostream* out) {
  *out << fmt::format("enabled {} running {}", reading.time_enabled, reading.time_running);
  for (const CounterValue& member : reading.values) {
    *out << fmt::format(" (value {} id {} lost {})", member.value, member.id, member.lost);
  }
}

void PrintTo(const DeliveredSignal& signal, std::ostream* out) {
  *out << fmt::format("signal {} code {} fd {} address {:#x} data {:#x} type {}", signal.number,
                      signal.code, signal.fd, signal.address, signal.data, Raw(signal.type));
}

void PrintTo(Misc misc, std::ostream* out) { *out << fmt::format("misc {:#06x}", misc.bits()); }

}  // namespace perfrig
