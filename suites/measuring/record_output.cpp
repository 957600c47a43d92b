// What `record` writes, held against what the mock kernel delivered and what its machine is like.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"
#include "harness/core/base/text.h"
#include "harness/core/symbols/elf_file.h"
#include "harness/suite/define.h"
#include "suites/measuring/recorded_file.h"

namespace perfrig {
namespace {

DEFINE_SUITE(record_output, "What record writes is sound, and is what the kernel delivered",
             .on = kCore | kPerf, .needs = {kRunsOnMock});

// The standard workload for 20 ms has 40 million cycles and 60 million instructions, a quarter of
// them on each CPU.
MockSession Recording(ToolRig& rig, std::string_view hardware = "intel") {
  return {rig, {.hardware = Hardware(rig, hardware), .workload = StandardWorkload(20)}};
}

// Also fails the case if the file is not faithful.
Result<RecordedFile> Faithful(MockSession& session, std::string_view flags,
                              std::string_view output = "perf.data") {
  PERFRIG_TRY(session.Run(fmt::format("{} -N", flags)));
  RecordedFile file = PERFRIG_TRY(RecordedFile::Read(session.rig.Path(output)));
  ExpectFaithful(file, session);
  return file;
}

template <typename Body>
std::vector<Body> BodiesOf(const RecordedFile& file) {
  std::vector<Body> bodies;
  for (const RecordedFile::KernelRecord& record : file.records) {
    if (record.type == Body::kType) bodies.push_back(std::get<Body>(record.Decode().body));
  }
  return bodies;
}

DEFINE_CASE(record_output, each_event_has_its_own_samples_and_name) {
  MockSession session = Recording(rig);
  const RecordedFile file = ASSERT_OK(Faithful(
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
  MockSession session = Recording(rig);
  const RecordedFile file = ASSERT_OK(Faithful(session, "record -c 100000 -e cycles -b -m 2"));
  EXPECT_EQ(file.SamplesOf("cycles"), 400);
  EXPECT_TRUE(file.metadata.features.branch_stack);
}

DEFINE_CASE(record_output, a_pipe_has_the_events_and_features_too) {
  MockSession session = Recording(rig);
  const RecordedFile file =
      ASSERT_OK(Faithful(session, "record -c 100000 -e cycles,instructions:u -m 4 -o -", "stdout"));
  EXPECT_EQ(file.metadata.container, Container::kPipe);
  EXPECT_EQ(file.SamplesOf("cycles"), 400);
  EXPECT_EQ(file.SamplesOf("instructions:u"), 540);
  EXPECT_EQ(file.metadata.features.cpus, (CpuCounts{4, 4}));
}

// Stacks that do not compress fill compressed records to their limit, where perf 208c0e168344 let
// the 16-bit size overflow.
DEFINE_CASE(record_output, compression_keeps_what_does_not_compress, .needs = {"perf.zstd"}) {
  MockSession session = Recording(rig);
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
      ASSERT_OK(Faithful(session, "record -c 100000 -e cycles --call-graph dwarf -z -B"));
  EXPECT_EQ(file.SamplesOf("cycles"), 300);
  EXPECT_TRUE(file.compressed);
  EXPECT_EQ(file.metadata.features.compression.value_or(CompressionInfo{.level = 0}).level, 1);
}

DEFINE_CASE(record_output, threads_write_a_directory, .on = kPerf) {
  MockSession session = Recording(rig);
  const RecordedFile file =
      ASSERT_OK(Faithful(session, "record -c 100000 -e cycles -m 2 --threads=0-1/0:2-3/1"));
  EXPECT_EQ(file.metadata.container, Container::kDirectory);
  EXPECT_EQ(file.SamplesOf("cycles"), 400);
}

DEFINE_CASE(record_output, asynchronous_writes_keep_every_record, .on = kPerf) {
  MockSession session = Recording(rig);
  const Result<ProgramOutput> help = rig.Run(rig.Command({"version", "--build-options"}));
  if (help && help->out.find("aio: [ OFF") != std::string::npos)
    return rig.context().Skip({"this perf was built without AIO", "build it with glibc"});
  EXPECT_EQ(ASSERT_OK(Faithful(session, "record -c 100000 -e cycles -g -m 2 --aio=2"))
                .SamplesOf("cycles"),
            400);
}

DEFINE_CASE(record_output, an_overwritten_ring_leaves_the_newest_samples) {
  MockSession session = Recording(rig);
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
  MockSession session = Recording(rig);
  session.options.workload = [](const StartedProgram& program) {
    return std::vector<Step>{
        {WorkAt({Address{program.landmarks.entry}}, {}, 200 * kMillisecond), Cpu{1}}};
  };
  ASSERT_OK(session.Run("record -B -c 100000 -e cycles --call-graph dwarf,1024 -m 1"));
  const CheckReport report = ASSERT_OK(RecordedFile::Read(rig.Path("perf.data"))).report;
  EXPECT_TRUE(report.sound()) << report.ToString();
  uint64_t lost = 0;
  for (const LoggedCall& call : session.calls)
    lost += call.reading ? call.reading->values[0].lost : 0;
  EXPECT_EQ(report.lost_samples, lost);
  // The kernel's count of losses has the other records in it too.
  EXPECT_GE(report.samples + lost, 4000);
}

// perf ae39ba16554e wrote rows that were longer than their size said.
DEFINE_CASE(record_output, the_build_id_table_has_each_sampled_object) {
  MockSession session = Recording(rig);
  const RecordedFile file = ASSERT_OK(Faithful(session, "record -c 100000 -e cycles"));
  std::map<std::string, std::string> stored;
  for (const BuildIdEntry& entry : file.metadata.features.build_ids) {
    stored[entry.path] = BuildId(entry.build_id).ToHex();
    EXPECT_EQ(entry.mode, entry.path == "[kernel.kallsyms]" ? CpuMode::kKernel : CpuMode::kUser)
        << entry.path;
  }
  const std::vector<Sample> samples = BodiesOf<Sample>(file);
  for (const Mmap2Record& map : BodiesOf<Mmap2Record>(file)) {
    const std::string path(map.path);
    const std::shared_ptr<ElfFile> object = ElfFile::Open(path);
    if (!object) continue;
    // Since 6.17 the maps carry the ids instead.
    const std::string found =
        map.build_id.empty() ? stored[path] : BuildId(AsText(map.build_id.bytes())).ToHex();
    const bool sampled = std::ranges::any_of(
        samples, [&](const Sample& sample) { return sample.ip - map.start < map.size; });
    if (sampled || !found.empty()) {
      EXPECT_EQ(found, object->ReadBuildId().ToHex()) << path;
    }
  }
  if (rig.version() < Version{6, 17}) {
    EXPECT_EQ(stored["[kernel.kallsyms]"], BuildId(kMockKernelBuildId).ToHex());
  }
}

DEFINE_CASE(record_output, the_header_describes_the_machine_and_the_session) {
  MockSession session = Recording(rig, "hybrid");
  const RecordedFile file = ASSERT_OK(Faithful(
      session,
      "record -c 100000 -k monotonic -e faults,{cpu_core/event=0x3c/,cpu_core/event=0xc0/}"));
  const Features& features = file.metadata.features;
  EXPECT_EQ(features.cpus, (CpuCounts{4, 4}));
  EXPECT_TRUE((features.groups == std::vector<EventGroup>{{.leader = 1, .members = 2}}));
  EXPECT_EQ(features.clock_data.value_or(ClockData()).clock, CLOCK_MONOTONIC);
  for (const PmuMapping& pmu : {PmuMapping{EventType{4}, "cpu_core"},
                                {EventType{10}, "cpu_atom"},
                                {EventType{1}, "software"}}) {
    EXPECT_EQ(std::ranges::count(features.pmus, pmu), 1) << pmu.name;
  }
  const std::vector<CpuTopology::Place> places = {{0}, {1}, {2}, {3}};
  EXPECT_TRUE(features.cpu_topology.value_or(CpuTopology()).cpus == places);
  const std::vector<Sample> samples = BodiesOf<Sample>(file);
  ASSERT_FALSE(samples.empty());
  const auto [first, last] = std::ranges::minmax(samples, {}, &Sample::time);
  if (rig.version() < Version{6, 17}) {
    EXPECT_EQ(features.sample_times, (SampleTimes{first.time, last.time}));
  }
}

DEFINE_CASE(record_output, the_header_has_the_command_line) {
  MockSession session = Recording(rig);
  std::vector<std::string> words =
      ASSERT_OK(Faithful(session, "record -B")).metadata.features.command_line;
  ASSERT_FALSE(words.empty());
  words.erase(words.begin());
  EXPECT_TRUE(ShellQuote(words) == "record -B -N -- true")
      << "the stored arguments are '" << ShellQuote(words) << "'";
}

DEFINE_CASE(record_output, the_kernel_and_its_modules_are_mapped) {
  MockSession session = Recording(rig);
  session.options.hardware.files["/proc/modules"] =
      "ext4 8192 1 - Live 0xffffffffc0010000\nvirtio_blk 4096 0 - Live 0xffffffffc0020000";
  const RecordedFile file = ASSERT_OK(Faithful(session, "record -c 100000 -e cycles"));
  std::map<Address, Mmap2Record> maps;
  for (const Mmap2Record& map : BodiesOf<Mmap2Record>(file)) maps[map.start] = map;
  for (const MmapRecord& map : BodiesOf<MmapRecord>(file))
    maps[map.start] = {.pid = map.pid, .size = map.size, .offset = map.offset, .path = map.path};
  const Mmap2Record& kernel = maps[Address{0xffff'ffff'8100'0000}];
  EXPECT_EQ(kernel.path, "[kernel.kallsyms]_text");
  EXPECT_EQ(kernel.pid, Pid::kNone);
  EXPECT_EQ(kernel.offset, FileOffset{0xffff'ffff'8100'0000});
  EXPECT_GE(kernel.size, 0x4000);
  EXPECT_NE(maps[Address{0xffff'ffff'c001'0000}].path.find("ext4"), std::string::npos);
  EXPECT_EQ(maps[Address{0xffff'ffff'c001'0000}].size, 8192);
  EXPECT_EQ(maps[Address{0xffff'ffff'c002'0000}].size, 4096);
}

DEFINE_CASE(record_output, a_running_process_is_described_from_procfs) {
  Pipe in = ASSERT_OK(Pipe::Create());
  const Pipe out = ASSERT_OK(Pipe::Create());
  const Subprocess cat =
      ASSERT_OK(Subprocess::Start({{"cat"}}, {in.read_end.get(), out.write_end.get()}));
  // Once it has echoed, it maps nothing more.
  std::byte echo{};
  ASSERT_OK(WriteAll(in.write_end.get(), "!"));
  ASSERT_OK(ReadSome(out.read_end.get(), {&echo, 1}));
  const std::string maps = ASSERT_OK(ReadFile(fmt::format("/proc/{}/maps", cat.pid())));

  MockSession session = Recording(rig);
  const RecordedFile file =
      ASSERT_OK(Faithful(session, fmt::format("record -e cycles -p {}", cat.pid())));
  EXPECT_EQ(std::ranges::count(BodiesOf<CommRecord>(file),
                               CommRecord{cat.pid(), MainThreadOf(cat.pid()), "cat"}),
            1);
  size_t files = 0;
  for (const Mmap2Record& map : BodiesOf<Mmap2Record>(file)) {
    if (map.pid != cat.pid() || !map.path.starts_with('/')) continue;
    ++files;
    std::string start =
        fmt::format("{:08x}-{:08x} r-xp {:08x} ", map.start, map.start + map.size, map.offset);
    if (map.build_id.empty())
      start += fmt::format("{:02x}:{:02x} {} ", map.device_major, map.device_minor, map.inode);
    const size_t line = maps.find(start);
    EXPECT_TRUE(line != std::string::npos &&
                maps.substr(0, maps.find('\n', line)).ends_with(map.path))
        << "procfs has no map " << start << map.path;
    EXPECT_EQ(map.protection, PROT_READ | PROT_EXEC);
  }
  size_t expected = 0;
  for (size_t at = 0; (at = maps.find(" r-xp ", at + 1)) != std::string::npos;)
    expected += maps.find('/', at) < maps.find('\n', at) ? 1 : 0;
  EXPECT_EQ(files, expected);
}

DEFINE_CASE(record_output, an_earlier_recording_is_kept_and_the_status_is_the_programs) {
  ASSERT_OK(WriteFile(rig.Path("perf.data"), "earlier"));
  MockSession session = Recording(rig);
  session.program = {"false"};
  EXPECT_EQ(ASSERT_OK(session.Try("record -B -e cycles")).code(), 1);
  EXPECT_EQ(ASSERT_OK(ReadFile(rig.Path("perf.data.old"))), "earlier");
}

#if defined(__x86_64__)
DEFINE_CASE(record_output, memory_samples_have_the_accesses_that_were_slow_enough, .on = kPerf) {
  MockSession session = Recording(rig);
  const RecordedFile file = ASSERT_OK(Faithful(session, "mem record -t load --ldlat 99 -c 250000"));
  const std::vector<Sample> samples = BodiesOf<Sample>(file);
  EXPECT_EQ(samples.size(), 60);  // A quarter of the instructions are loads.
  EXPECT_EQ(std::ranges::count(samples, 250, &Sample::weight), samples.size());
}
#endif

}  // namespace
}  // namespace perfrig
