#include "fakes/kernel/sample_output.h"

#include <unistd.h>

#include "fakes/kernel/pmu_sampling.h"

namespace perfrig {
namespace {

constexpr uint64_t kRootCgroup = 1;
constexpr uint64_t kPhysicalMemory = uint64_t{1} << 32;
constexpr uint64_t kUnknownDataSource = PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) |
                                        PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) |
                                        PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA);

std::vector<uint64_t> Callchain(const Attr& attr, const CodePosition& position,
                                const Faults& faults) {
  std::vector<uint64_t> chain;
  size_t room = faults.Has("callchain-limit-ignored") ? SIZE_MAX : attr.sample_max_stack;
  const auto add = [&](CallchainContext context, const std::vector<Address>& frames) {
    if (frames.empty()) return;
    chain.push_back(Raw(context));
    for (size_t i = 0; i < frames.size() && room > 0; ++i, --room) chain.push_back(Raw(frames[i]));
  };
  if (!attr.exclude_callchain_kernel) add(CallchainContext::kKernel, position.kernel_frames);
  if (!attr.exclude_callchain_user) add(CallchainContext::kUser, position.user_frames);
  return chain;
}

std::vector<uint64_t> SelectRegisters(const CodePosition& position, uint64_t mask) {
  std::vector<uint64_t> values;
  for (; mask != 0; mask &= mask - 1) values.push_back(position.registers[std::countr_zero(mask)]);
  return values;
}

// As much of the requested dump as the record's 16-bit size leaves room for.
size_t StackDumpSize(const Attr& attr, const Sample& without_stack) {
  const size_t rest = SampleRecordSize(SampleLayout::Of(attr), without_stack) + sizeof(uint64_t);
  return std::min<size_t>(attr.sample_stack_user, (UINT16_MAX - rest) & ~size_t{7});
}

void DescribeData(Sample& sample, Address address, uint64_t page_size) {
  sample.addr = address;
  sample.data_page_size = page_size;
  if (page_size != 0) sample.phys_addr = kPhysicalMemory + Raw(address) % kPhysicalMemory;
}

// The fields that need no storage of their own.
Sample PlainFields(MockEvent& event, const Moment& moment, const Trigger& trigger) {
  const SampleId who = IdentityOf(event, moment);
  Sample sample{.ip = moment.task.position.ip(),
                .pid = who.pid,
                .tid = moment.faults.Has("sample-tid-is-pid") ? MainThreadOf(who.pid) : who.tid,
                .time = who.time,
                .id = who.id,
                .identifier = who.id,
                .stream_id = who.stream_id,
                .cpu = who.cpu,
                .read = event.ReadAlone(),
                .data_src = kUnknownDataSource,
                .cgroup = kRootCgroup,
                .code_page_size = static_cast<uint64_t>(getpagesize())};
  DescribeData(sample, trigger.address, trigger.page_size);
  if (trigger.work == nullptr) return sample;
  if (const auto* access =
          PickAccess(event.binding, event.attr, *trigger.work, event.overflow.total)) {
    DescribeData(sample, access->address + (moment.faults.Has("data-address-off") ? 64 : 0),
                 access->page_size);
    sample.weight = access->latency;
    sample.data_src = access->data_src;
  }
  return sample;
}

}  // namespace

void WriteSample(MockEvent& event, const Moment& moment, const Trigger& trigger, uint64_t period) {
  if (event.primary().ring == nullptr) return;
  const Attr& attr = event.attr;
  const CodePosition& position = moment.task.position;
  Sample sample = PlainFields(event, moment, trigger);
  sample.period = period;

  const std::vector<uint64_t> chain = Callchain(attr, position, moment.faults);
  const std::vector<std::byte> no_raw_data(sizeof(uint32_t));
  const std::vector<BranchEntry> branches =
      trigger.work == nullptr ? std::vector<BranchEntry>()
                              : RecordedBranches(event.binding, attr, *trigger.work, moment.faults);
  const std::vector<uint64_t> user = SelectRegisters(position, attr.sample_regs_user);
  const std::vector<uint64_t> interrupt = SelectRegisters(position, attr.sample_regs_intr);
  sample.callchain = chain;
  sample.raw = no_raw_data;
  sample.branches.entries = branches;
  sample.interrupt_registers = {Registers::kAbi64, interrupt};

  std::vector<std::byte> stack;
  if (!position.user_frames.empty()) {
    sample.user_registers = {Registers::kAbi64, user};
    stack = position.stack;
    stack.resize(StackDumpSize(attr, sample));
    sample.user_stack = {stack, std::min(stack.size(), position.stack.size())};
  }

  const bool exact = event.source == EventSource::kHardware && attr.precise_ip >= 2 &&
                     !moment.faults.Has("exact-ip-not-marked");
  const Misc misc(position.mode(), exact ? Flags(MiscBit::kExactIp) : Flags<MiscBit>());
  WriteRecord(event, moment, misc, std::move(sample));
}

}  // namespace perfrig
