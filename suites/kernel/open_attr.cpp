// What perf_event_open accepts and refuses in an attr.
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

using enum SampleField;

DEFINE_SUITE(attr, "Sizes and contents of the attr", .on = kMock | kKernel);

// One change to an attr that opens, and the kernel's answer.
struct Rule {
  std::string_view name;
  int answer;
  void (*change)(Attr&);
  int line = __builtin_LINE();
};

void SampleBranches(Attr& attr, BranchSampleType filter) {
  attr.sample_type = kBranchStack;
  attr.branch_sample_type = filter;
}

void SampleRegisters(Attr& attr, SampleField field, uint64_t mask) {
  attr.sample_type = field;
  (field == kRegsUser ? attr.sample_regs_user : attr.sample_regs_intr) = mask;
}

void SampleStack(Attr& attr, uint32_t size) {
  attr.sample_type = kStackUser;
  attr.sample_stack_user = size;
}

// Neither architecture samples it: x86-64's DS, and a number between arm64's PC and VG.
#if defined(__x86_64__)
constexpr uint64_t kUnknownRegister = 1 << 12;
#else
constexpr uint64_t kUnknownRegister = uint64_t{1} << 40;
#endif
constexpr uint64_t kTopBit = uint64_t{1} << 63;

const auto kRules = std::to_array<Rule>({
    {"reserved_flag_is_refused", EINVAL, [](Attr& a) { a.reserved_flags = 1 << 23; }},
    {"reserved_field_is_refused", EINVAL, [](Attr& a) { a.reserved_2 = 1 << 15; }},
    {"reserved_aux_action_is_refused", EINVAL, [](Attr& a) { a.aux_action = 1U << 31; }},
    {"unknown_sample_field_is_refused", EINVAL,
     [](Attr& a) { a.sample_type = SampleType::FromBits(kTopBit); }},
    {"unknown_read_format_is_refused", EINVAL,
     [](Attr& a) { a.read_format = ReadFormat::FromBits(kTopBit); }},
    {"unknown_type_is_not_found", ENOENT, [](Attr& a) { a.type = EventType{0x7fff'0000}; }},
    {"unknown_software_event_is_not_found", ENOENT, [](Attr& a) { a.config = 1000; }},
    {"software_event_has_64_bits", ENOENT, [](Attr& a) { a.config |= uint64_t{1} << 32; }},
    {"largest_period_is_accepted", kAccepted, [](Attr& a) { a.sample_period = kTopBit - 1; }},
    {"negative_period_is_refused", EINVAL, [](Attr& a) { a.sample_period = kTopBit; }},
    {"both_kinds_of_weight_are_refused", EINVAL,
     [](Attr& a) { a.sample_type = kWeight | kWeightStruct; }},
    {"empty_branch_filter_is_refused", EINVAL, [](Attr& a) { SampleBranches(a, {}); }},
    {"branch_filter_of_levels_alone_is_refused", EINVAL,
     [](Attr& a) { SampleBranches(a, BranchOption::kUser); }},
    {"unknown_branch_filter_is_refused", EINVAL,
     [](Attr& a) { SampleBranches(a, BranchOption::kAny | BranchOption{uint64_t{1} << 30}); }},
    {"software_event_records_no_branches", EOPNOTSUPP,
     [](Attr& a) { SampleBranches(a, BranchOption::kAny | BranchOption::kUser); }},
    {"cpu_clock_records_no_branches", EOPNOTSUPP,
     [](Attr& a) {
       a.config = Raw(SoftwareEvent::kCpuClock);
       SampleBranches(a, BranchOption::kAny | BranchOption::kUser);
     }},
    {"task_clock_records_no_branches", EOPNOTSUPP,
     [](Attr& a) {
       a.config = Raw(SoftwareEvent::kTaskClock);
       SampleBranches(a, BranchOption::kAny | BranchOption::kUser);
     }},
    {"unused_branch_filter_is_ignored", kAccepted,
     [](Attr& a) { a.branch_sample_type = BranchOption::kKernel; }},
    {"empty_user_register_mask_is_refused", EINVAL,
     [](Attr& a) { SampleRegisters(a, kRegsUser, 0); }},
    {"empty_interrupt_register_mask_is_refused", EINVAL,
     [](Attr& a) { SampleRegisters(a, kRegsIntr, 0); }},
    {"unknown_user_register_is_refused", EINVAL,
     [](Attr& a) { SampleRegisters(a, kRegsUser, kUnknownRegister); }},
    {"unknown_interrupt_register_is_refused", EINVAL,
     [](Attr& a) { SampleRegisters(a, kRegsIntr, kUnknownRegister); }},
    {"unaligned_stack_dump_is_refused", EINVAL, [](Attr& a) { SampleStack(a, 68); }},
    {"largest_stack_dump_is_accepted", kAccepted, [](Attr& a) { SampleStack(a, 65528); }},
    {"oversized_stack_dump_is_refused", EINVAL, [](Attr& a) { SampleStack(a, 65536); }},
    {"inherit_thread_needs_inherit", EINVAL, [](Attr& a) { a.inherit_thread = 1; }},
    {"sigtrap_needs_remove_on_exec", EINVAL, [](Attr& a) { a.sigtrap = 1; }},
    {"removing_and_enabling_on_exec_conflict", EINVAL,
     [](Attr& a) { a.remove_on_exec = a.enable_on_exec = 1; }},
    {"inherited_counts_in_samples_need_a_tid", EINVAL,
     [](Attr& a) { a = Sampling(With(a, {"inherit"}), 1, kRead); }},
    {"aux_output_needs_a_pmu_for_it", EOPNOTSUPP, [](Attr& a) { a.aux_output = 1; }},
    {"aux_sampling_needs_an_aux_leader", EINVAL, [](Attr& a) { a.aux_sample_size = 4096; }},
    {"unknown_clock_is_refused", EINVAL, [](Attr& a) { a = OnClock(a, 1234); }},
    {"cpu_time_clock_is_refused", EINVAL, [](Attr& a) { a = OnClock(a, CLOCK_THREAD_CPUTIME_ID); }},
    {"coarse_clock_is_refused", EINVAL, [](Attr& a) { a = OnClock(a, CLOCK_MONOTONIC_COARSE); }},
    {"unused_clock_is_ignored", kAccepted, [](Attr& a) { a.clockid = 1234; }},
    {"software_event_ignores_guest_and_host", kAccepted,
     [](Attr& a) { a.exclude_guest = a.exclude_host = 1; }},
    {"software_event_ignores_precision", kAccepted, [](Attr& a) { a.precise_ip = 3; }},
});

const bool kAddedAttrRules = [] {
  for (const Rule& rule : kRules) {
    AddCase("attr", rule.name, {}, {__FILE__, rule.line}, [&rule](KernelRig& rig) {
      Attr attr = Dummy();
      rule.change(attr);
      EXPECT_EQ(rig.TryOpen(attr), Errno{rule.answer});
    });
  }
  return true;
}();

// An attr with room after it, whatever size it claims.
struct PaddedAttr {
  explicit PaddedAttr(uint32_t size) { attr.size = size; }

  Errno Open(KernelRig& rig) {
    const Result<EventFd> fd = rig.kernel().Open(&attr, {});
    if (fd) Require("close an event", rig.kernel().Close(*fd));
    return Errno::Of(fd);
  }

  Attr attr = Dummy();
  std::array<uint8_t, 1 << 17> padding = {};
};

DEFINE_CASE(attr, every_released_size_is_accepted) {
  for (const uint32_t size : {64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 176}) {
    EXPECT_EQ(PaddedAttr(size).Open(rig), kAccepted) << "size " << size;
  }
}

DEFINE_CASE(attr, size_zero_means_the_first_size) {
  PaddedAttr padded(0);
  padded.attr.reserved_2 = 1;
  EXPECT_EQ(padded.Open(rig), kAccepted);
  padded.attr.reserved_flags = 1 << 23;
  EXPECT_EQ(padded.Open(rig), EINVAL);
}

DEFINE_CASE(attr, fields_beyond_the_size_are_not_read) {
  PaddedAttr padded(offsetof(Attr, sample_max_stack));
  padded.attr.reserved_2 = 1;
  EXPECT_EQ(padded.Open(rig), kAccepted);
}

DEFINE_CASE(attr, too_small_a_size_is_refused) {
  EXPECT_EQ(PaddedAttr(8).Open(rig), E2BIG);
  EXPECT_EQ(PaddedAttr(kSmallestAttrSize - 1).Open(rig), E2BIG);
}

DEFINE_CASE(attr, size_is_at_most_a_page) {
  EXPECT_EQ(PaddedAttr(PageSize()).Open(rig), kAccepted);
  EXPECT_EQ(PaddedAttr(PageSize() + 1).Open(rig), E2BIG);
}

DEFINE_CASE(attr, unknown_fields_have_to_be_zero) {
  PaddedAttr padded(sizeof(Attr) + 512);
  padded.padding[511] = 1;
  EXPECT_EQ(padded.Open(rig), E2BIG);
}

DEFINE_CASE(attr, refusal_tells_the_kernels_own_size) {
  PaddedAttr refused(8);
  ASSERT_EQ(refused.Open(rig), E2BIG);
  const uint32_t own = refused.attr.size;
  ASSERT_GE(own, 120);
  ASSERT_LT(own, PageSize());
  // The last byte that it knows is not too big, and the next one is.
  for (const uint32_t size : {own, own + 1}) {
    PaddedAttr padded(size);
    reinterpret_cast<uint8_t*>(&padded)[size - 1] = 1;
    EXPECT_EQ(padded.Open(rig) == E2BIG, size > own) << "size " << size;
  }
}

DEFINE_CASE(attr, null_attr_is_a_fault) {
  EXPECT_EQ(Errno::Of(rig.kernel().Open(nullptr, {})), EFAULT);
}

DEFINE_CASE(attr, first_unassigned_numbers_are_refused) {
  if (rig.version() >= Version{7, 5}) {
    return rig.context().Skip({"this kernel may have assigned them", "use a newer perfrig"});
  }
  const auto next_field = SampleType::FromBits(kAllSampleFields.bits() + 1);
  EXPECT_EQ(rig.TryOpen(Sampling(Dummy(), 1, next_field)), EINVAL);
  EXPECT_EQ(rig.TryOpen(Reading(Dummy(), ReadField{Raw(ReadField::kLost) << 1})), EINVAL);
  EXPECT_EQ(rig.TryOpen(Software(SoftwareEvent{Raw(SoftwareEvent::kCgroupSwitches) + 1})), ENOENT);
}

DEFINE_CASE(attr, frequency_is_limited_by_the_sysctl) {
  const int limit = rig.Sysctl("perf_event_max_sample_rate");
  const Errno at_limit = rig.TryOpen(With(Sampling(Dummy(), limit), {"freq"}));
  EXPECT_EQ(rig.TryOpen(With(Sampling(Dummy(), limit + 1), {"freq"})), EINVAL);
  // The kernel lowers the limit by itself when interrupts take too long.
  EXPECT_EQ(at_limit, rig.Sysctl("perf_event_max_sample_rate") == limit ? Errno() : at_limit);
}

DEFINE_CASE(attr, callchain_depth_is_limited_by_the_sysctl) {
  Attr attr = Sampling(Dummy(), 1, kCallchain);
  attr.sample_max_stack = rig.Sysctl("perf_event_max_stack");
  EXPECT_EQ(rig.TryOpen(attr), kAccepted);
  ++attr.sample_max_stack;
  EXPECT_EQ(rig.TryOpen(attr), EOVERFLOW);
  // The limit holds for the first user of callchains and for later ones alike.
  const TestEvent first = rig.Open(Sampling(Dummy(), 1, kCallchain), rig.self());
  EXPECT_EQ(rig.TryOpen(attr), EOVERFLOW);
}

}  // namespace
}  // namespace perfrig
