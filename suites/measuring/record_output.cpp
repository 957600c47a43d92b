// What `record` writes, held against what the mock kernel delivered and what its machine is like.
#include <unistd.h>

#include <algorithm>
#include <random>

#include "harness/core/base/files.h"
#include "harness/subjects/measuring/recorded_file.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

DEFINE_SUITE(record_output, "What record writes is sound, and is what the kernel delivered",
             .on = kCore | kPerf, .needs = {kRunsOnMock});

DEFINE_CASE(record_output, each_event_has_its_own_samples_and_name) {
  MockSession session = Sampling(rig);
  const RecordedFile file = ASSERT_OK(RecordFaithfully(
      session, "record -c 100000 -e cycles,cpu/event=0xc0,name=retired/ -g --switch-events"));
  EXPECT_EQ(file.SamplesOf("cycles"), 400);
  EXPECT_EQ(file.SamplesOf("retired"), 600);
  // perf counts them while it looks for build ids, which it stopped doing in 6.17.
  if (rig.version() < Version{6, 17}) {
    EXPECT_NE(session.err.find("(1000 samples)"), std::string::npos) << session.err;
  }
  EXPECT_TRUE(std::ranges::any_of(file.tool_records, [](auto& record) {
    return std::holds_alternative<FinishedRoundRecord>(record);
  }));
}

DEFINE_CASE(record_output, records_that_wrap_around_a_small_ring_are_whole) {
  MockSession session = Sampling(rig);
  const RecordedFile file =
      ASSERT_OK(RecordFaithfully(session, "record -c 100000 -e cycles -b -m 2"));
  EXPECT_EQ(file.SamplesOf("cycles"), 400);
  EXPECT_TRUE(file.metadata.features.branch_stack);
}

DEFINE_CASE(record_output, a_ring_has_the_size_that_was_asked_for) {
  MockSession session{rig};
  // A size is rounded up to a power of two, and the kernel adds a page of its own.
  const size_t page = getpagesize();
  for (const auto& [option, size] :
       {std::pair{"4", 5 * page}, {"5", 9 * page}, {"3M", (4 << 20) + page}}) {
    ASSERT_OK(session.Run(fmt::format("record -B -e cycles -m {}", option)));
    const std::string wanted = fmt::format("size={} writable=1", size);
    const auto rings = std::ranges::count(session.calls, wanted, &LoggedCall::detail);
    // perf's own watch on BPF programs may have rings of the same size.
    EXPECT_TRUE(rings == 4 || rings == 8)
        << "-m " << option << " mapped " << rings << " rings of " << wanted << " on 4 CPUs";
  }
}

DEFINE_CASE(record_output, a_pipe_has_the_events_and_features_too) {
  MockSession session = Sampling(rig);
  const RecordedFile file = ASSERT_OK(
      RecordFaithfully(session, "record -c 100000 -e cycles,instructions:u -m 4 -o -", "stdout"));
  EXPECT_EQ(file.metadata.container, Container::kPipe);
  EXPECT_EQ(file.SamplesOf("cycles"), 400);
  EXPECT_EQ(file.SamplesOf("instructions:u"), 540);
  EXPECT_EQ(file.metadata.features.cpus, (CpuCounts{4, 4}));
}

// Stacks that do not compress fill compressed records to their limit, where perf 208c0e168344 let
// the 16-bit size overflow.
DEFINE_CASE(record_output, compression_keeps_what_does_not_compress, .needs = {"perf.zstd"}) {
  MockSession session = Sampling(rig);
  session.options.workload = [](const StartedProgram& program) {
    std::mt19937_64 random(program.serial);
    std::vector<Step> steps(150, {WorkAt({Address{program.landmarks.entry}},
                                         Address{program.landmarks.stack}, kMillisecond / 20)});
    for (Step& step : steps) {
      step.work.position.stack.resize(8192);
      for (std::byte& byte : step.work.position.stack) byte = static_cast<std::byte>(random());
    }
    // perf leaves in zstd what its last record has no room for. Stacks of zeros push that out.
    steps.insert(steps.end(), 150,
                 {WorkAt({Address{program.landmarks.entry}}, {}, kMillisecond / 20)});
    return steps;
  };
  const RecordedFile file =
      ASSERT_OK(RecordFaithfully(session, "record -c 100000 -e cycles --call-graph dwarf -z -B"));
  EXPECT_EQ(file.SamplesOf("cycles"), 300);
  EXPECT_TRUE(file.compressed);
  EXPECT_EQ(file.metadata.features.compression.value_or(CompressionInfo{.level = 0}).level, 1);
}

DEFINE_CASE(record_output, threads_write_a_directory, .on = kPerf) {
  MockSession session = Sampling(rig);
  const RecordedFile file =
      ASSERT_OK(RecordFaithfully(session, "record -c 100000 -e cycles -m 2 --threads=0-1/0:2-3/1"));
  EXPECT_EQ(file.metadata.container, Container::kDirectory);
  EXPECT_EQ(file.SamplesOf("cycles"), 400);
}

DEFINE_CASE(record_output, asynchronous_writes_keep_every_record, .on = kPerf) {
  MockSession session = Sampling(rig);
  const Result<ProgramOutput> help = rig.Run(rig.Command({"version", "--build-options"}));
  if (help && help->out.find("aio: [ OFF") != std::string::npos)
    return rig.context().Skip({"this perf was built without AIO", "build it with glibc"});
  EXPECT_EQ(ASSERT_OK(RecordFaithfully(session, "record -c 100000 -e cycles -g -m 2 --aio=2"))
                .SamplesOf("cycles"),
            400);
}

DEFINE_CASE(record_output, an_overwritten_ring_leaves_the_newest_samples) {
  MockSession session = Sampling(rig);
  session.options.workload = [](const StartedProgram& program) {
    const Address entry{program.landmarks.entry};
    return std::vector<Step>{{WorkAt({entry}, {}, 100 * kMillisecond)},
                             {WorkAt({entry + 1}, {}, 5 * kMillisecond)}};
  };
  ASSERT_OK(session.Run("record -B -c 100000 -e cycles --overwrite -m 1"));
  const RecordedFile file = ASSERT_OK(RecordedFile::Read(rig.Path("perf.data")));
  EXPECT_TRUE(file.report.sound()) << file.report.ToString();
  const std::vector<Sample> samples = BodiesOf<Sample>(file);
  ASSERT_FALSE(samples.empty());
  const Sample newest = *std::ranges::max_element(samples, {}, &Sample::time);
  const size_t size =
      std::ranges::find(file.records, RecordType::kSample, &RecordedFile::KernelRecord::type)
          ->bytes.size();
  const size_t fit = getpagesize() / size;
  // An EXIT record takes the room of one or two.
  EXPECT_TRUE(samples.size() <= fit && samples.size() + 3 >= fit)
      << samples.size() << " samples, where " << fit << " fit";
  EXPECT_EQ(std::ranges::count(samples, newest.ip, &Sample::ip),
            std::min<size_t>(100, samples.size()));
}

DEFINE_CASE(record_output, lost_samples_are_accounted_for) {
  MockSession session = Sampling(rig);
  session.options.workload = [](const StartedProgram& program) {
    return std::vector<Step>{
        {WorkAt({Address{program.landmarks.entry}}, {}, 900 * kMillisecond), Cpu{1}},
        {WorkAt({Address{program.landmarks.entry}}, {}, 10 * kMillisecond), Cpu{0}}};
  };
  ASSERT_OK(session.Run("record -B -c 25000 -e faults,cycles --call-graph dwarf,1024 -m 1"));
  const RecordedFile file = ASSERT_OK(RecordedFile::Read(rig.Path("perf.data")));
  const CheckReport& report = file.report;
  EXPECT_TRUE(report.sound()) << report.ToString();
  // By the id of the event that lost them.
  std::map<EventId, uint64_t> read, stored;
  uint64_t lost = 0;
  for (const LoggedCall& call : session.calls) {
    if (!call.reading || call.reading->values[0].lost == 0) continue;
    lost += read[call.reading->values[0].id] = call.reading->values[0].lost;
  }
  for (const RecordedFile::KernelRecord& kept : file.records) {
    if (kept.type != RecordType::kLostSamples) continue;
    const Record record = kept.Decode();
    stored[std::max(record.sample_id.id, record.sample_id.identifier)] +=
        record.As<LostSamplesRecord>()->lost;
  }
  EXPECT_EQ(stored, read);
  EXPECT_EQ(report.lost_samples, lost);
  // The kernel's count of losses has the other records in it too.
  EXPECT_GE(report.samples + lost, 72800);
}

DEFINE_CASE(record_output, an_earlier_recording_is_kept_and_the_status_is_the_programs) {
  ASSERT_OK(WriteFile(rig.Path("perf.data"), "earlier"));
  MockSession session = Sampling(rig);
  session.program = {"sh", "-c", "exit 200"};
  EXPECT_EQ(ASSERT_OK(session.Try("record -B -e cycles")).code(), 200);
  EXPECT_EQ(ASSERT_OK(ReadFile(rig.Path("perf.data.old"))), "earlier");
}

DEFINE_CASE(record_output, memory_samples_have_the_accesses_that_were_slow_enough, .on = kPerf,
            .needs = {"arch.x86_64"}) {
  MockSession session = Sampling(rig);
  const RecordedFile file =
      ASSERT_OK(RecordFaithfully(session, "mem record -t load --ldlat 99 -c 250000"));
  const std::vector<Sample> samples = BodiesOf<Sample>(file);
  EXPECT_EQ(samples.size(), 60);  // A quarter of the instructions are loads.
  EXPECT_EQ(std::ranges::count(samples, 250, &Sample::weight), samples.size());
}

}  // namespace
}  // namespace perfrig
