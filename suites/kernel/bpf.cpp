// BPF programs: the records that announce them, and those that are attached to an event.
#include <sys/ioctl.h>

#include "suites/capabilities/bpf_program.h"

namespace perfrig {
namespace {

DEFINE_SUITE(bpf, "BPF programs", .on = kKernel, .needs = {"bpf"});

DEFINE_CASE(bpf, new_program_gets_a_kernel_symbol) {
  TestEvent event = rig.OpenRing(InKernelToo(Dummy({"ksymbol"})), rig.self());
  const FileDescriptor program = ASSERT_OK(LoadProgram(0));
  const ProgramInfo loaded(program);
  std::string name = "bpf_prog_";
  for (const uint8_t byte : loaded.info.tag) name += fmt::format("{:02x}", byte);
  const auto record = event.TakeOne<KsymbolRecord>();
  EXPECT_EQ(record.name, name + "_perfrig");
  EXPECT_EQ(record.start, loaded.start == Address{} ? record.start : loaded.start);
  EXPECT_EQ(record.size, loaded.info.jited_prog_len);
  EXPECT_EQ(record.kind, KsymbolRecord::kBpf);
  EXPECT_EQ(record.flags, 0);
}

DEFINE_CASE(bpf, loading_is_recorded) {
  TestEvent event = rig.OpenRing(InKernelToo(Dummy({"bpf_event"})), rig.self());
  const FileDescriptor program = ASSERT_OK(LoadProgram(0));
  const ProgramInfo loaded(program);
  const auto record = event.TakeOne<BpfEventRecord>();
  EXPECT_EQ(record.kind, BpfEventRecord::kLoad);
  EXPECT_EQ(record.program_id, loaded.info.id);
  EXPECT_EQ(AsText(record.tag.bytes()), AsText(std::as_bytes(std::span(loaded.info.tag))));
}

DEFINE_CASE(bpf, unloading_is_recorded) {
  FileDescriptor program = ASSERT_OK(LoadProgram(0));
  TestEvent event = rig.OpenRing(InKernelToo(Dummy({"bpf_event", "ksymbol"})), rig.self());
  program.Close();
  const std::vector<Record> records = event.Drain();
  ASSERT_EQ(TypesOf(records), "KSYMBOL BPF_EVENT");
  EXPECT_EQ(records[0].As<KsymbolRecord>()->flags, KsymbolRecord::kUnregister);
  EXPECT_EQ(records[1].As<BpfEventRecord>()->kind, BpfEventRecord::kUnload);
}

DEFINE_CASE(bpf, program_decides_whether_to_sample, .needs = {"breakpoints"}) {
  for (const int keep : {0, 1}) {
    const Founder founder(rig);
    const FileDescriptor program = ASSERT_OK(LoadProgram(keep));
    TestEvent event = rig.OpenRing(With(Sampling(Stores(), 1), {"inherit"}), founder.target());
    ASSERT_EQ(event.TryIoctl(PERF_EVENT_IOC_SET_BPF, program.get()), kAccepted);
    founder.task.Store(2);
    founder.task.Fork().Store(3);
    EXPECT_EQ(event.Samples().size(), 5 * keep);
    EXPECT_EQ(event.Count(), 5);
  }
}

DEFINE_CASE(bpf, event_takes_one_program_of_its_own_type) {
  const TestEvent event = rig.Open(Sampling(Dummy(), 1), rig.self());
  const FileDescriptor wrong = ASSERT_OK(LoadProgram(0, BPF_PROG_TYPE_TRACEPOINT));
  const FileDescriptor right = ASSERT_OK(LoadProgram(0));
  EXPECT_EQ(event.TryIoctl(PERF_EVENT_IOC_SET_BPF, 1'000'000), EBADF);
  EXPECT_EQ(event.TryIoctl(PERF_EVENT_IOC_SET_BPF, wrong.get()), EINVAL);
  EXPECT_EQ(event.TryIoctl(PERF_EVENT_IOC_SET_BPF, right.get()), kAccepted);
  EXPECT_EQ(event.TryIoctl(PERF_EVENT_IOC_SET_BPF, right.get()), EEXIST);
}

DEFINE_CASE(bpf, only_a_tracepoint_lists_its_programs) {
  perf_event_query_bpf query{};
  EXPECT_EQ(rig.Open(Dummy(), rig.self())
                .TryIoctl(PERF_EVENT_IOC_QUERY_BPF, reinterpret_cast<uintptr_t>(&query)),
            EINVAL);
}

}  // namespace
}  // namespace perfrig
