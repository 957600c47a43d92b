// Each sample field, against what the workload did.

#include "suites/capabilities/process_features.h"

namespace perfrig {
namespace {

using enum SampleField;

DEFINE_SUITE(sample, "The value of each sample field", .on = kMock | kKernel,
             .needs = {"breakpoints", "sw.page_faults"});

// The sample of one store: by default, by a thread that is not its process's first.
struct SampledStore {
  SampledStore(KernelRig& rig, const Attr& attr, Task& storing)
      : cpu(SomeCpu(rig)), task(storing), event(rig.OpenRing(attr, task)) {
    task.Store(1);
    sample = event.TakeOne<Sample>();
  }
  SampledStore(KernelRig& rig, const Attr& attr)
      : SampledStore(rig, attr, rig.SpawnOn(SomeCpu(rig)).StartThread()) {}
  SampledStore(KernelRig& rig, SampleType fields)
      : SampledStore(rig, Sampling(Stores(), 1, fields)) {}

  Cpu cpu;
  Task& task;
  TestEvent event;
  Seen<Sample> sample;
};

constexpr uint64_t kNoDataSource = PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) |
                                   PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) |
                                   PERF_MEM_S(TLB, NA);

// A field, and what it has to hold after one store.
struct FieldRule {
  std::string_view name;
  SampleField field;
  void (*check)(const SampledStore&);
  int line = __builtin_LINE();
};

const auto kFieldRules = std::to_array<FieldRule>({
    {"ip_is_the_store", kIp,
     [](const SampledStore& s) { EXPECT_EQ(s.sample.ip, WatchedStore({}).ip()); }},
    {"tid_names_process_and_thread", kTid,
     [](const SampledStore& s) {
       EXPECT_EQ(s.sample.pid, s.task.pid());
       EXPECT_EQ(s.sample.tid, s.task.tid());
     }},
    {"addr_is_the_watched_word", kAddr,
     [](const SampledStore& s) { EXPECT_EQ(s.sample.addr, WatchedWord()); }},
    {"id_is_the_events", kId, [](const SampledStore& s) { EXPECT_EQ(s.sample.id, s.event.Id()); }},
    {"identifier_is_the_events", kIdentifier,
     [](const SampledStore& s) { EXPECT_EQ(s.sample.identifier, s.event.Id()); }},
    {"stream_id_is_the_events", kStreamId,
     [](const SampledStore& s) { EXPECT_EQ(s.sample.stream_id, s.event.Id()); }},
    {"cpu_is_the_tasks", kCpu, [](const SampledStore& s) { EXPECT_EQ(s.sample.cpu, s.cpu); }},
    {"period_is_one_store", kPeriod, [](const SampledStore& s) { EXPECT_EQ(s.sample.period, 1); }},
    {"read_includes_the_store", kRead,
     [](const SampledStore& s) { EXPECT_EQ(s.sample.read, (CounterReading{.values = {{1}}})); }},
    {"raw_is_four_zeros_without_a_tracepoint", kRaw,
     [](const SampledStore& s) { EXPECT_EQ(s.sample.raw.ToVector(), std::vector<std::byte>(4)); }},
    {"weight_is_zero", kWeight, [](const SampledStore& s) { EXPECT_EQ(s.sample.weight, 0); }},
    {"data_src_says_not_available", kDataSrc,
     [](const SampledStore& s) {
       // Newer kernels say so for the level's number too.
       EXPECT_EQ(s.sample.data_src & ~PERF_MEM_S(LVLNUM, NA), kNoDataSource);
     }},
    {"transaction_is_zero", kTransaction,
     [](const SampledStore& s) { EXPECT_EQ(s.sample.transaction, 0); }},
    {"aux_is_empty", kAux, [](const SampledStore& s) { EXPECT_EQ(s.sample.aux.size(), 0); }},
});

const bool kAddedSampleRules = [] {
  for (const FieldRule& rule : kFieldRules) {
    AddCase("sample", rule.name, {}, {__FILE__, rule.line},
            [&rule](KernelRig& rig) { rule.check(SampledStore(rig, rule.field)); });
  }
  return true;
}();

DEFINE_CASE(sample, all_fields_keep_their_order, .needs = {"abi.page_sizes"}) {
  Attr attr = Sampling(
      Stores(), 1, kAllSampleFields.Without(kBranchStack | kWeightStruct | kPhysAddr | kCgroup));
  attr.sample_regs_user = uint64_t{1} << kMarkedRegisters[0];
  attr.sample_regs_intr = uint64_t{1} << kMarkedRegisters[1];
  attr.sample_stack_user = 16;
  const SampledStore store(rig, attr);
  for (const FieldRule& rule : kFieldRules) rule.check(store);
  EXPECT_EQ(store.sample.user_registers.values.ToVector(), Numbers{MarkedValue(0)});
  EXPECT_EQ(store.sample.interrupt_registers.values.ToVector(), Numbers{MarkedValue(1)});
  EXPECT_EQ(store.sample.user_stack.valid_size, 16);
  EXPECT_EQ(store.sample.data_page_size, PageSize());
}

DEFINE_CASE(sample, any_two_fields_keep_their_order) {
  Task& task = rig.SpawnOn(SomeCpu(rig));
  for (const FieldRule& first : kFieldRules) {
    for (const FieldRule* second = &first + 1; second != kFieldRules.end(); ++second) {
      SCOPED_TRACE(fmt::format("{} with {}", first.name, second->name));
      const SampledStore store(rig, Sampling(Stores(), 1, first.field | second->field), task);
      first.check(store);
      second->check(store);
    }
  }
}

DEFINE_CASE(sample, no_fields_leave_a_bare_header) {
  EXPECT_EQ(SampledStore(rig, SampleType()).event.ring().head(), sizeof(RecordHeader));
}

DEFINE_CASE(sample, misc_says_user_mode) {
  EXPECT_EQ(SampledStore(rig, kIp).sample.misc, Misc(CpuMode::kUser));
}

DEFINE_CASE(sample, weight_struct_is_zero, .needs = {"abi.page_sizes"}) {
  const SampledStore store(rig, kWeightStruct | kDataSrc);
  EXPECT_EQ((Numbers{store.sample.weight, store.sample.weight2, store.sample.weight3}),
            Numbers(3, 0));
}

DEFINE_CASE(sample, fault_has_its_instruction_and_its_address) {
  Task& task = rig.Spawn();
  TestEvent event =
      rig.OpenRing(Sampling(Software(SoftwareEvent::kPageFaults), 1, kIp | kAddr), task);
  const Address first = task.TouchPages(3);
  const auto samples = event.Samples();
  EXPECT_EQ(Each(samples, &Sample::ip), std::vector(3, FaultingStore({}).ip()));
  EXPECT_EQ(Each(samples, &Sample::addr),
            (std::vector{first, first + PageSize(), first + 2 * PageSize()}));
}

DEFINE_CASE(sample, cpu_follows_a_migration, .needs = {"cpus.two"}) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Sampling(Stores(), 1, kCpu), task);
  const std::vector<Cpu> route = {SomeCpu(rig), OtherCpu(rig), SomeCpu(rig)};
  for (const Cpu cpu : route) {
    task.MoveTo(cpu);
    task.Store(1);
  }
  EXPECT_EQ(Each(event.Samples(), &Sample::cpu), route);
}

DEFINE_CASE(sample, sibling_has_its_own_ids) {
  Task& task = rig.Spawn();
  const TestEvent leader = rig.Open(Dummy(), task);
  TestEvent sibling = rig.OpenRing(Sampling(Stores(), 1, kIdentityFields), Target(task).In(leader));
  task.Store(1);
  const Seen<Sample> sample = sibling.TakeOne<Sample>();
  EXPECT_EQ((std::vector{sample.id, sample.identifier, sample.stream_id}),
            std::vector(3, sibling.Id()));
}

DEFINE_CASE(sample, periods_add_up_to_the_count) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Sampling(Stores(), 5, kPeriod), task);
  task.Store(20);
  uint64_t sum = 0;
  for (const Sample& sample : event.Samples()) sum += sample.period;
  EXPECT_EQ(sum, 20);
}

DEFINE_CASE(sample, counting_event_writes_none) {
  TestEvent event = rig.OpenRing(Sampling(Stores(), 0, kIp | kPeriod), rig.self());
  rig.self().Store(10);
  EXPECT_EQ(TypesOf(event.Drain()), "");
  EXPECT_EQ(event.Count(), 10);
}

DEFINE_CASE(sample, page_sizes_need_no_address_field, .needs = {"abi.page_sizes"}) {
  EXPECT_EQ(SampledStore(rig, kDataPageSize).sample.data_page_size, PageSize());
  // The program's text may be in huge pages.
  const uint64_t code = SampledStore(rig, kCodePageSize).sample.code_page_size;
  EXPECT_TRUE(std::has_single_bit(code) && code >= PageSize()) << code;
}

DEFINE_CASE(sample, data_page_has_no_size_before_its_fault_ends, .needs = {"abi.page_sizes"}) {
  Task& task = rig.Spawn();
  const SampleType sizes = kDataPageSize | kCodePageSize;
  TestEvent begun = rig.OpenRing(Sampling(Software(SoftwareEvent::kPageFaults), 1, sizes), task);
  TestEvent ended = rig.OpenRing(Sampling(Software(SoftwareEvent::kMinorFaults), 1, sizes), task);
  task.TouchPages(1);
  const Seen<Sample> before = begun.TakeOne<Sample>();
  EXPECT_EQ(before.data_page_size, 0);
  EXPECT_NE(before.code_page_size, 0);
  EXPECT_EQ(ended.TakeOne<Sample>().data_page_size, PageSize());
}

DEFINE_CASE(sample, phys_addr_keeps_the_offset_in_the_page, .needs = {"events.kernel"}) {
  Task& task = rig.Spawn();
  task.Store(1);
  const uint64_t physical =
      SampledStore(rig, Sampling(Stores(), 1, kPhysAddr), task).sample.phys_addr;
  EXPECT_GE(physical, PageSize());
  EXPECT_EQ(physical % PageSize(), WatchedWord() - kWatchedPage);
}

DEFINE_CASE(sample, phys_addr_agrees_with_the_page_map, .on = kKernel,
            .needs = {"events.kernel", "proc.pagemap"}) {
  Task& task = rig.Spawn();
  task.Store(1);
  const uint64_t before = PhysicalPage(task, kWatchedPage);
  const SampledStore store(rig, Sampling(Stores(), 1, kPhysAddr), task);
  const uint64_t page = store.sample.phys_addr / PageSize() * PageSize();
  // The kernel may move a page at any time.
  EXPECT_EQ(page, page == before ? before : PhysicalPage(task, kWatchedPage));
}

}  // namespace
}  // namespace perfrig
