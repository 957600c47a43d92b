// What a sample says about the interrupted code: its callchain, registers and stack.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "harness/core/base/files.h"
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum SampleField;

constexpr uint64_t kUserContext = Raw(CallchainContext::kUser);
constexpr uint64_t kKernelContext = Raw(CallchainContext::kKernel);

Numbers UserChain(const CodePosition& position, size_t depth = SIZE_MAX) {
  Numbers chain = {kUserContext};
  for (const Address frame : position.user_frames) {
    if (chain.size() <= depth) chain.push_back(Raw(frame));
  }
  return chain;
}

Numbers ChainOfStore(KernelRig& rig, const Attr& attr) {
  TestEvent event = rig.OpenRing(attr, rig.self());
  rig.self().Store(1);
  return event.TakeOne<Sample>().callchain.ToVector();
}

bool InKernel(uint64_t address) { return address >> 63 != 0 && !IsCallchainContext(address); }

// Makes the kernel itself fault on a new page.
uint64_t FaultInKernel(uint64_t /*unused*/) {
  void* page =
      mmap(nullptr, PageSize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  syscall(SYS_uname, page);
  return reinterpret_cast<uint64_t>(page);
}

Attr KernelFaults(SampleType fields) {
  return Sampling(With(InKernelToo(Software(SoftwareEvent::kPageFaults)), {"exclude_user"}), 1,
                  fields | kAddr);
}

// The sample of one such fault. Its arrays live as long as the event.
Seen<Sample> SampleKernelFault(TestEvent& event, Task& task) {
  const Address page{task.Execute(FaultInKernel)};
  for (const Seen<Sample>& sample : event.Samples()) {
    if (sample.addr - page < PageSize()) return sample;
  }
  AbandonCase("the kernel's fault was not sampled");
}

DEFINE_SUITE(callchain, "Callchains in samples", .on = kMock | kKernel, .needs = {"breakpoints"});

DEFINE_CASE(callchain, lists_every_user_frame) {
  EXPECT_EQ(ChainOfStore(rig, Sampling(Stores(), 1, kCallchain)), UserChain(WatchedStore({})));
}

DEFINE_CASE(callchain, starts_afresh_in_each_sample, .needs = {"sw.page_faults"}) {
  Task& task = rig.Spawn();
  TestEvent event =
      rig.OpenRing(Sampling(Software(SoftwareEvent::kPageFaults), 1, kCallchain), task);
  task.TouchPages(5);
  EXPECT_EQ(Each(event.Samples(), [](const Sample& sample) { return sample.callchain.ToVector(); }),
            std::vector(5, UserChain(FaultingStore({}))));
}

DEFINE_CASE(callchain, stops_at_the_requested_depth) {
  for (const uint16_t depth : {1, 2, 3, 4, 5}) {
    Attr attr = Sampling(Stores(), 1, kCallchain);
    attr.sample_max_stack = depth;
    EXPECT_EQ(ChainOfStore(rig, attr), UserChain(WatchedStore({}), depth));
  }
}

DEFINE_CASE(callchain, default_depth_is_the_sysctl, .needs = {"kernel.disposable"},
            .claims = Resource::kExclusive) {
  rig.SetSysctl("perf_event_max_stack", 2);
  EXPECT_EQ(ChainOfStore(rig, Sampling(Stores(), 1, kCallchain)), UserChain(WatchedStore({}), 2));
}

DEFINE_CASE(callchain, sysctl_cannot_change_while_in_use, .on = kKernel,
            .needs = {"kernel.disposable"}, .claims = Resource::kExclusive) {
  const std::string depth = std::to_string(rig.Sysctl("perf_event_max_stack"));
  const TestEvent event = rig.Open(Sampling(Dummy(), 1, kCallchain), rig.self());
  EXPECT_EQ(Errno::Of(WriteFile("/proc/sys/kernel/perf_event_max_stack", depth)), EBUSY);
}

DEFINE_CASE(callchain, is_empty_without_its_user_part) {
  EXPECT_EQ(ChainOfStore(rig, With(Sampling(Stores(), 1, kCallchain), {"exclude_callchain_user"})),
            Numbers());
}

DEFINE_CASE(callchain, has_no_kernel_part_in_user_mode, .needs = {"events.kernel"}) {
  EXPECT_EQ(ChainOfStore(rig, Sampling(InKernelToo(Stores()), 1, kCallchain)),
            UserChain(WatchedStore({})));
}

DEFINE_CASE(callchain, survives_the_closing_of_another_user) {
  Task& task = rig.Spawn();
  TestEvent first = rig.Open(Sampling(Dummy(), 1, kCallchain), task);
  TestEvent second = rig.OpenRing(Sampling(Stores(), 1, kCallchain), task);
  first.Close();
  task.Store(1);
  EXPECT_EQ(second.TakeOne<Sample>().callchain.ToVector(), UserChain(WatchedStore({})));
}

// Such as "KU": the contexts of the chain, each of which has to be followed by its own frames.
std::string ContextsOf(const Words& chain) {
  std::string contexts;
  for (size_t i = 0; i < chain.size(); ++i) {
    if (chain[i] != kKernelContext && chain[i] != kUserContext) continue;
    const bool kernel = chain[i] == kKernelContext;
    const bool followed = i + 1 < chain.size() && !IsCallchainContext(chain[i + 1]) &&
                          InKernel(chain[i + 1]) == kernel;
    contexts += !followed ? '?' : kernel ? 'K' : 'U';
  }
  return contexts;
}

DEFINE_CASE(callchain, kernel_part_comes_first, .on = kKernel, .needs = {"events.kernel"}) {
  TestEvent event = rig.OpenRing(KernelFaults(kIp | kCallchain), rig.self());
  const Seen<Sample> sample = SampleKernelFault(event, rig.self());
  ASSERT_EQ(ContextsOf(sample.callchain), "KU");
  EXPECT_EQ(sample.callchain[0], kKernelContext);
  EXPECT_EQ(Address{sample.callchain[1]}, sample.ip);
  EXPECT_EQ(sample.misc, Misc(CpuMode::kKernel));
}

DEFINE_CASE(callchain, either_part_can_be_left_out, .on = kKernel, .needs = {"events.kernel"}) {
  for (const auto& [flag, contexts] :
       {std::pair{"exclude_callchain_kernel", "U"}, std::pair{"exclude_callchain_user", "K"}}) {
    TestEvent event = rig.OpenRing(With(KernelFaults(kCallchain), {flag}), rig.self());
    EXPECT_EQ(ContextsOf(SampleKernelFault(event, rig.self()).callchain), contexts) << flag;
  }
}

DEFINE_CASE(callchain, deferred_user_part_follows_with_its_cookie, .on = kKernel,
            .needs = {"abi.deferred_callchains"}) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(
      With(Sampling(Stores(), 1, kCallchain), {"defer_callchain", "defer_output"}), task);
  task.Store(1);
  const std::vector<Record> records = event.Drain();
  ASSERT_EQ(TypesOf(records), "SAMPLE CALLCHAIN_DEFERRED");
  const auto deferred = Only<CallchainDeferredRecord>(records)[0];
  EXPECT_EQ(Only<Sample>(records)[0].callchain.ToVector(),
            (Numbers{Raw(CallchainContext::kUserDeferred), deferred.cookie}));
  const Numbers chain = UserChain(WatchedStore({}));
  EXPECT_EQ(deferred.callchain.ToVector(), Numbers(chain.begin() + 1, chain.end()));
}

DEFINE_SUITE(registers, "Registers and the user stack in samples", .on = kMock | kKernel,
             .needs = {"breakpoints"});

constexpr uint64_t Bit(int number) { return uint64_t{1} << number; }

uint64_t KnownRegisters() {
  uint64_t mask = Bit(kFirstArgumentRegister) | Bit(kInstructionRegister);
  for (const int number : kMarkedRegisters) mask |= Bit(number);
  return mask;
}

Numbers ValuesInStore(uint64_t mask) {
  const CodePosition position = WatchedStore(WatchedWord());
  Numbers values;
  for (; mask != 0; mask &= mask - 1) values.push_back(position.registers[std::countr_zero(mask)]);
  return values;
}

Attr WithRegisters(Attr attr, uint64_t user, uint64_t interrupt) {
  if (user != 0) attr.sample_type |= kRegsUser;
  if (interrupt != 0) attr.sample_type |= kRegsIntr;
  attr.sample_regs_user = user;
  attr.sample_regs_intr = interrupt;
  return attr;
}

void CheckRegisters(KernelRig& rig, uint64_t user, uint64_t interrupt) {
  TestEvent event = rig.OpenRing(WithRegisters(Sampling(Stores(), 1), user, interrupt), rig.self());
  rig.self().Store(1);
  const Seen<Sample> sample = event.TakeOne<Sample>();
  EXPECT_EQ(sample.user_registers.abi, user == 0 ? 0 : Registers::kAbi64);
  EXPECT_EQ(sample.user_registers.values.ToVector(), ValuesInStore(user));
  EXPECT_EQ(sample.interrupt_registers.abi, interrupt == 0 ? 0 : Registers::kAbi64);
  EXPECT_EQ(sample.interrupt_registers.values.ToVector(), ValuesInStore(interrupt));
}

DEFINE_CASE(registers, user_set_has_the_tasks_values) { CheckRegisters(rig, KnownRegisters(), 0); }

DEFINE_CASE(registers, interrupt_set_has_the_tasks_values) {
  CheckRegisters(rig, 0, KnownRegisters());
}

DEFINE_CASE(registers, each_set_has_its_own_mask) {
  CheckRegisters(rig, Bit(kMarkedRegisters[1]),
                 Bit(kMarkedRegisters[0]) | Bit(kMarkedRegisters[4]));
}

DEFINE_CASE(registers, sets_differ_in_the_kernel, .on = kKernel, .needs = {"events.kernel"}) {
  const uint64_t ip = Bit(kInstructionRegister);
  TestEvent event = rig.OpenRing(WithRegisters(KernelFaults(kIp), ip, ip), rig.self());
  const Seen<Sample> sample = SampleKernelFault(event, rig.self());
  EXPECT_TRUE(InKernel(Raw(sample.ip)));
  EXPECT_EQ(sample.interrupt_registers.values.ToVector(), Numbers{Raw(sample.ip)});
  ASSERT_EQ(sample.user_registers.values.size(), 1);
  // The task is inside libc's syscall().
  EXPECT_LT(sample.user_registers.values[0] - reinterpret_cast<uint64_t>(syscall), 256);
}

Attr StackDump(uint32_t size) {
  Attr attr = Sampling(Stores(), 1, kStackUser | kDataSrc);
  attr.sample_stack_user = size;
  return attr;
}

DEFINE_CASE(registers, stack_dump_starts_at_the_stack_pointer) {
  const std::vector<std::byte> top = WatchedStore({}).stack;
  TestEvent event = rig.OpenRing(StackDump(top.size()), rig.self());
  rig.self().Store(1);
  const UserStack dump = event.TakeOne<Sample>().user_stack;
  EXPECT_EQ(dump.bytes.ToVector(), top);
  EXPECT_EQ(dump.valid_size, top.size());
}

DEFINE_CASE(registers, stack_dump_of_no_bytes_has_only_its_size) {
  TestEvent event = rig.OpenRing(StackDump(0), rig.self());
  rig.self().Store(1);
  EXPECT_EQ(event.TakeOne<Sample>().user_stack.bytes.size(), 0);
}

DEFINE_CASE(registers, stack_dump_ends_where_the_stack_does, .on = kKernel) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(WithRegisters(StackDump(32768), Bit(kStackRegister), 0), task, 16);
  task.Store(1);
  const Seen<Sample> sample = event.TakeOne<Sample>();
  const uint64_t valid = sample.user_stack.valid_size;
  EXPECT_EQ(sample.user_stack.bytes.size(), 32768);
  EXPECT_TRUE(valid > 0 && valid < 32768) << valid;
  // arm64 copies from user memory in blocks of 64 bytes, and gives up the whole of one that faults.
#if defined(__aarch64__)
  constexpr uint64_t kCopyBlock = 64;
#else
  constexpr uint64_t kCopyBlock = 1;
#endif
  const uint64_t end = sample.user_registers.values[0] + valid;
  EXPECT_LT(AlignUp(end, PageSize()) - end, kCopyBlock);
}

DEFINE_CASE(registers, stack_dump_shrinks_to_fit_the_record, .claims = Resource::kLockedMemory) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(StackDump(65528), task, 32);
  task.Store(1);
  EXPECT_GT(event.TakeOne<Sample>().user_stack.bytes.size(), 65000);
  EXPECT_EQ(event.ring().head(), 65528);
}

}  // namespace
}  // namespace perfrig
