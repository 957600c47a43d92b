// Our constants and layouts against the system's header, as far as that has them.

#include "harness/core/abi/constants.h"

#include <gtest/gtest.h>
#include <linux/perf_event.h>

#include "harness/core/abi/attr_flags.h"
#include "harness/core/abi/branch_entry.h"

namespace perfrig {
namespace {

template <typename Enum>
void ExpectNumbers(std::initializer_list<std::pair<Enum, int64_t>> pairs) {
  for (const auto& [ours, theirs] : pairs) EXPECT_EQ(static_cast<int64_t>(Raw(ours)), theirs);
}

TEST(Constants, SampleBitsAreTheHeaders) {
  using enum SampleField;
  ExpectNumbers<SampleField>({{kIp, PERF_SAMPLE_IP},
                              {kTid, PERF_SAMPLE_TID},
                              {kTime, PERF_SAMPLE_TIME},
                              {kAddr, PERF_SAMPLE_ADDR},
                              {kRead, PERF_SAMPLE_READ},
                              {kCallchain, PERF_SAMPLE_CALLCHAIN},
                              {kId, PERF_SAMPLE_ID},
                              {kCpu, PERF_SAMPLE_CPU},
                              {kPeriod, PERF_SAMPLE_PERIOD},
                              {kStreamId, PERF_SAMPLE_STREAM_ID},
                              {kRaw, PERF_SAMPLE_RAW},
                              {kBranchStack, PERF_SAMPLE_BRANCH_STACK},
                              {kRegsUser, PERF_SAMPLE_REGS_USER},
                              {kStackUser, PERF_SAMPLE_STACK_USER},
                              {kWeight, PERF_SAMPLE_WEIGHT},
                              {kDataSrc, PERF_SAMPLE_DATA_SRC},
                              {kIdentifier, PERF_SAMPLE_IDENTIFIER},
                              {kTransaction, PERF_SAMPLE_TRANSACTION},
                              {kRegsIntr, PERF_SAMPLE_REGS_INTR},
                              {kPhysAddr, PERF_SAMPLE_PHYS_ADDR},
                              {kAux, PERF_SAMPLE_AUX},
                              {kCgroup, PERF_SAMPLE_CGROUP},
                              {kDataPageSize, PERF_SAMPLE_DATA_PAGE_SIZE},
                              {kCodePageSize, PERF_SAMPLE_CODE_PAGE_SIZE},
                              {kWeightStruct, PERF_SAMPLE_WEIGHT_STRUCT}});
}

TEST(Constants, ReadAndBranchBitsAreTheHeaders) {
  ExpectNumbers<ReadField>({{ReadField::kTimeEnabled, PERF_FORMAT_TOTAL_TIME_ENABLED},
                            {ReadField::kTimeRunning, PERF_FORMAT_TOTAL_TIME_RUNNING},
                            {ReadField::kId, PERF_FORMAT_ID},
                            {ReadField::kGroup, PERF_FORMAT_GROUP},
                            {ReadField::kLost, PERF_FORMAT_LOST}});
  using enum BranchOption;
  ExpectNumbers<BranchOption>({{kUser, PERF_SAMPLE_BRANCH_USER},
                               {kAny, PERF_SAMPLE_BRANCH_ANY},
                               {kConditional, PERF_SAMPLE_BRANCH_COND},
                               {kCallStack, PERF_SAMPLE_BRANCH_CALL_STACK},
                               {kTypeSave, PERF_SAMPLE_BRANCH_TYPE_SAVE},
                               {kHardwareIndex, PERF_SAMPLE_BRANCH_HW_INDEX},
                               {kPrivilegeSave, PERF_SAMPLE_BRANCH_PRIV_SAVE}});
}

TEST(Constants, RecordTypesAndTheirBitsAreTheHeaders) {
  using enum RecordType;
  ExpectNumbers<RecordType>({{kMmap, PERF_RECORD_MMAP},
                             {kLost, PERF_RECORD_LOST},
                             {kComm, PERF_RECORD_COMM},
                             {kExit, PERF_RECORD_EXIT},
                             {kThrottle, PERF_RECORD_THROTTLE},
                             {kUnthrottle, PERF_RECORD_UNTHROTTLE},
                             {kFork, PERF_RECORD_FORK},
                             {kRead, PERF_RECORD_READ},
                             {kSample, PERF_RECORD_SAMPLE},
                             {kMmap2, PERF_RECORD_MMAP2},
                             {kAux, PERF_RECORD_AUX},
                             {kItraceStart, PERF_RECORD_ITRACE_START},
                             {kLostSamples, PERF_RECORD_LOST_SAMPLES},
                             {kSwitch, PERF_RECORD_SWITCH},
                             {kSwitchCpuWide, PERF_RECORD_SWITCH_CPU_WIDE},
                             {kNamespaces, PERF_RECORD_NAMESPACES},
                             {kKsymbol, PERF_RECORD_KSYMBOL},
                             {kBpfEvent, PERF_RECORD_BPF_EVENT},
                             {kCgroup, PERF_RECORD_CGROUP},
                             {kTextPoke, PERF_RECORD_TEXT_POKE},
                             {kAuxOutputHwId, PERF_RECORD_AUX_OUTPUT_HW_ID}});
  using enum MiscBit;
  ExpectNumbers<MiscBit>({{kMmapData, PERF_RECORD_MISC_MMAP_DATA},
                          {kCommExec, PERF_RECORD_MISC_COMM_EXEC},
                          {kSwitchOut, PERF_RECORD_MISC_SWITCH_OUT},
                          {kExactIp, PERF_RECORD_MISC_EXACT_IP},
                          {kSwitchOutPreempt, PERF_RECORD_MISC_SWITCH_OUT_PREEMPT},
                          {kMmapBuildId, PERF_RECORD_MISC_MMAP_BUILD_ID}});
  ExpectNumbers<CallchainContext>({{CallchainContext::kHypervisor, PERF_CONTEXT_HV},
                                   {CallchainContext::kKernel, PERF_CONTEXT_KERNEL},
                                   {CallchainContext::kUser, PERF_CONTEXT_USER},
                                   {CallchainContext::kGuest, PERF_CONTEXT_GUEST},
                                   {CallchainContext::kGuestKernel, PERF_CONTEXT_GUEST_KERNEL},
                                   {CallchainContext::kGuestUser, PERF_CONTEXT_GUEST_USER}});
}

#define EXPECT_SAME_OFFSET(field) EXPECT_EQ(offsetof(Attr, field), offsetof(perf_event_attr, field))

TEST(Constants, AttrFieldsLieWhereTheHeadersDo) {
  EXPECT_SAME_OFFSET(read_format);
  EXPECT_SAME_OFFSET(wakeup_events);
  EXPECT_SAME_OFFSET(bp_type);
  EXPECT_SAME_OFFSET(config2);
  EXPECT_SAME_OFFSET(branch_sample_type);
  EXPECT_SAME_OFFSET(sample_stack_user);
  EXPECT_SAME_OFFSET(clockid);
  EXPECT_SAME_OFFSET(sample_regs_intr);
  EXPECT_SAME_OFFSET(sample_max_stack);
  EXPECT_SAME_OFFSET(aux_sample_size);
  EXPECT_SAME_OFFSET(sig_data);
}

// Our struct, the header's and the table of names all have the flag at the same bit.
void ExpectSameFlag(std::string_view name, const Attr& ours, perf_event_attr theirs) {
  theirs.size = ours.size;
  EXPECT_EQ(std::memcmp(&ours, &theirs, kPortableAttrSize), 0) << name;
  for (const AttrFlag& flag : kAttrFlags)
    EXPECT_EQ(flag.Get(ours), flag.name == name ? 1 : 0) << name;
}

#define EXPECT_SAME_FLAG(flag) ExpectSameFlag(#flag, {.flag = 1}, {.flag = 1})

TEST(Constants, AttrFlagsAreTheHeaders) {
  EXPECT_SAME_FLAG(disabled);
  EXPECT_SAME_FLAG(inherit);
  EXPECT_SAME_FLAG(pinned);
  EXPECT_SAME_FLAG(exclusive);
  EXPECT_SAME_FLAG(exclude_user);
  EXPECT_SAME_FLAG(exclude_kernel);
  EXPECT_SAME_FLAG(exclude_hv);
  EXPECT_SAME_FLAG(exclude_idle);
  EXPECT_SAME_FLAG(mmap);
  EXPECT_SAME_FLAG(comm);
  EXPECT_SAME_FLAG(freq);
  EXPECT_SAME_FLAG(inherit_stat);
  EXPECT_SAME_FLAG(enable_on_exec);
  EXPECT_SAME_FLAG(task);
  EXPECT_SAME_FLAG(watermark);
  EXPECT_SAME_FLAG(precise_ip);
  EXPECT_SAME_FLAG(mmap_data);
  EXPECT_SAME_FLAG(sample_id_all);
  EXPECT_SAME_FLAG(exclude_host);
  EXPECT_SAME_FLAG(exclude_guest);
  EXPECT_SAME_FLAG(exclude_callchain_kernel);
  EXPECT_SAME_FLAG(exclude_callchain_user);
  EXPECT_SAME_FLAG(mmap2);
  EXPECT_SAME_FLAG(comm_exec);
  EXPECT_SAME_FLAG(use_clockid);
  EXPECT_SAME_FLAG(context_switch);
  EXPECT_SAME_FLAG(write_backward);
  EXPECT_SAME_FLAG(namespaces);
  EXPECT_SAME_FLAG(ksymbol);
  EXPECT_SAME_FLAG(bpf_event);
  EXPECT_SAME_FLAG(aux_output);
  EXPECT_SAME_FLAG(cgroup);
  EXPECT_SAME_FLAG(text_poke);
  EXPECT_SAME_FLAG(build_id);
  EXPECT_SAME_FLAG(inherit_thread);
  EXPECT_SAME_FLAG(remove_on_exec);
  EXPECT_SAME_FLAG(sigtrap);
}

TEST(Constants, BranchFlagsAreTheHeaders) {
  const BranchEntry ours = {Address{1}, Address{2}, 1, 0, 1, 0, 0x1234, 5, 2, 9, 3};
  const perf_branch_entry theirs = {.from = 1,
                                    .to = 2,
                                    .mispred = 1,
                                    .in_tx = 1,
                                    .cycles = 0x1234,
                                    .type = 5,
                                    .spec = 2,
                                    .new_type = 9,
                                    .priv = 3};
  EXPECT_EQ(std::memcmp(&ours, &theirs, sizeof ours), 0);
}

}  // namespace
}  // namespace perfrig
