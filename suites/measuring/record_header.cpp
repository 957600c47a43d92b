// What `record` writes of its own: features, build ids, and records of what was already there.
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"
#include "harness/core/base/text.h"
#include "harness/core/symbols/elf_file.h"
#include "harness/subjects/measuring/recorded_file.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

DEFINE_SUITE(record_header, "What record says of the machine, the session and running tasks",
             .on = kCore | kPerf, .needs = {kRunsOnMock});

// perf ae39ba16554e wrote rows that were longer than their size said.
DEFINE_CASE(record_header, the_build_id_table_has_each_sampled_object) {
  MockSession session = Sampling(rig);
  const RecordedFile file = ASSERT_OK(RecordFaithfully(session, "record -c 100000 -e cycles"));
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

DEFINE_CASE(record_header, the_header_describes_the_machine_and_the_session) {
  MockSession session = Sampling(rig, "hybrid");
  session.options.hardware.files["/sys/devices/system/cpu/cpu3/topology/physical_package_id"] = "1";
  const RecordedFile file = ASSERT_OK(RecordFaithfully(
      session,
      "record -c 100000 -k monotonic -e faults,{cpu_core/event=0x3c/,cpu_core/event=0xc0/}"));
  const Features& features = file.metadata.features;
  utsname host{};
  uname(&host);
  EXPECT_EQ(features.hostname, host.nodename);
  EXPECT_EQ(features.arch, host.machine);
  EXPECT_EQ(features.os_release, host.release);
  EXPECT_EQ(features.cpus, (CpuCounts{4, 4}));
  EXPECT_FALSE(features.branch_stack || features.stat || features.directory_version);
  EXPECT_TRUE((features.groups == std::vector<EventGroup>{{.leader = 1, .members = 2}}));
  EXPECT_EQ(features.clock_data.value_or(ClockData()).clock, CLOCK_MONOTONIC);
  for (const PmuMapping& pmu : {PmuMapping{EventType{4}, "cpu_core"},
                                {EventType{10}, "cpu_atom"},
                                {EventType{1}, "software"}}) {
    EXPECT_EQ(std::ranges::count(features.pmus, pmu), 1) << pmu.name;
  }
  const std::vector<CpuTopology::Place> places = {{0}, {1}, {2}, {3, 1}};
  EXPECT_TRUE(features.cpu_topology.value_or(CpuTopology()).cpus == places);
  const std::vector<Sample> samples = BodiesOf<Sample>(file);
  ASSERT_FALSE(samples.empty());
  const auto [first, last] = std::ranges::minmax(samples, {}, &Sample::time);
  if (rig.version() < Version{6, 17}) {
    EXPECT_EQ(features.sample_times, (SampleTimes{first.time, last.time}));
  }
}

DEFINE_CASE(record_header, flags_and_configuration_choose_where_build_ids_go, .on = kPerf) {
  if (rig.version() >= Version{6, 17}) {
    return rig.context().Skip({"since 6.17, build ids go into the maps", "none is needed"});
  }
  struct Choice {
    const char* flags;
    const char* setting;
    bool table;
    bool cache;
  };
  // The cache stays once it is there.
  for (const Choice& choice : {Choice{"-B", "cache", false, false},
                               {"--buildid-mmap", "cache", false, false},
                               {"-N", "cache", true, false},
                               {"", "skip", false, false},
                               {"", "no-cache", true, false},
                               {"", "cache", true, true}}) {
    ASSERT_OK(WriteFile(rig.Path(".perfconfig"),
                        fmt::format("[record]\nbuild-id = {}\n", choice.setting)));
    MockSession session{rig};
    ASSERT_OK(session.Run(fmt::format("record -e cycles {}", choice.flags)));
    const RecordedFile file = ASSERT_OK(RecordedFile::Read(rig.Path("perf.data")));
    const std::string what =
        fmt::format("record {} with build-id = {}", choice.flags, choice.setting);
    EXPECT_EQ(!file.metadata.features.build_ids.empty(), choice.table) << what;
    EXPECT_EQ(access(rig.Path(".debug/.build-id").c_str(), F_OK) == 0, choice.cache) << what;
  }
}

DEFINE_CASE(record_header, the_two_clocks_are_read_while_it_runs) {
  const auto now = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
  };
  MockSession session = Sampling(rig);
  // perf keeps whole microseconds of the time of day.
  const ClockData before{.wall_ns = now(CLOCK_REALTIME) - 1000, .clock_ns = now(CLOCK_MONOTONIC)};
  const RecordedFile file =
      ASSERT_OK(RecordFaithfully(session, "record -B -e cycles -k monotonic"));
  const ClockData after{.wall_ns = now(CLOCK_REALTIME), .clock_ns = now(CLOCK_MONOTONIC)};
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  EXPECT_EQ(file.metadata.features.clock_resolution_ns, resolution.tv_nsec);
  const ClockData stored = file.metadata.features.clock_data.value_or(ClockData());
  EXPECT_EQ(stored.clock_ns, std::clamp(stored.clock_ns, before.clock_ns, after.clock_ns));
  const auto [earliest, latest] =
      std::minmax(before.wall_ns, after.wall_ns);  // It can be set back.
  EXPECT_EQ(stored.wall_ns, std::clamp(stored.wall_ns, earliest, latest));
}

DEFINE_CASE(record_header, the_header_has_the_command_line) {
  MockSession session = Sampling(rig);
  std::vector<std::string> words =
      ASSERT_OK(RecordFaithfully(session, "record -B")).metadata.features.command_line;
  ASSERT_FALSE(words.empty());
  words.erase(words.begin());
  EXPECT_TRUE(ShellQuote(words) == "record -B -N -- true")
      << "the stored arguments are '" << ShellQuote(words) << "'";
}

void ExpectKernelMaps(ToolRig& rig, std::string_view command) {
  MockSession session = Sampling(rig);
  session.options.hardware.files["/proc/modules"] =
      "ext4 8192 1 - Live 0xffffffffc0010000\nvirtio_blk 4096 0 - Live 0xffffffffc0020000";
  const RecordedFile file = ASSERT_OK(RecordFaithfully(session, command));
  std::map<Address, Mmap2Record> maps;
  for (const Mmap2Record& map : BodiesOf<Mmap2Record>(file)) maps[map.start] = map;
  for (const MmapRecord& map : BodiesOf<MmapRecord>(file))
    maps[map.start] = {.pid = map.pid, .size = map.size, .offset = map.offset, .path = map.path};
  const Mmap2Record& kernel = maps[Address{0xffff'ffff'8100'0000}];
  EXPECT_EQ(kernel.path, "[kernel.kallsyms]_text");
  EXPECT_EQ(kernel.pid, Pid::kNone);
  EXPECT_EQ(kernel.offset, FileOffset{0xffff'ffff'8100'0000});
  EXPECT_TRUE(kernel.size >= 0x4000 && kernel.size <= 0x3f010000) << "its size is " << kernel.size;
  EXPECT_NE(maps[Address{0xffff'ffff'c001'0000}].path.find("ext4"), std::string::npos);
  EXPECT_EQ(maps[Address{0xffff'ffff'c001'0000}].size, 8192);
  EXPECT_EQ(maps[Address{0xffff'ffff'c002'0000}].size, 4096);
}

DEFINE_CASE(record_header, the_kernel_and_its_modules_are_mapped) {
  ExpectKernelMaps(rig, "record -c 100000 -e cycles");
}

DEFINE_CASE(record_header, the_kernel_and_its_modules_are_mapped_with_build_ids, .on = kPerf) {
  ExpectKernelMaps(rig, "record -c 100000 -e cycles --buildid-mmap");
}

DEFINE_CASE(record_header, a_running_process_is_described_from_procfs) {
  Pipe in = ASSERT_OK(Pipe::Create());
  const Pipe out = ASSERT_OK(Pipe::Create());
  const Subprocess cat =
      ASSERT_OK(Subprocess::Start({{"cat"}}, {in.read_end.get(), out.write_end.get()}));
  // Once it has echoed, it maps nothing more.
  std::byte echo{};
  ASSERT_OK(WriteAll(in.write_end.get(), "!"));
  ASSERT_OK(ReadSome(out.read_end.get(), {&echo, 1}));
  const std::string maps = ASSERT_OK(ReadFile(fmt::format("/proc/{}/maps", cat.pid())));

  MockSession session = Sampling(rig);
  const RecordedFile file =
      ASSERT_OK(RecordFaithfully(session, fmt::format("record -e cycles -p {}", cat.pid())));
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

DEFINE_CASE(record_header, ids_lead_to_their_cpus_and_pmus_to_their_capabilities, .on = kPerf) {
  MockSession session = Sampling(rig, "hybrid");
  const RecordedFile file =
      ASSERT_OK(RecordFaithfully(session, "record -c 100000 -e cycles --sample-cpu"));
  std::map<EventId, int64_t> cpus;
  for (const ToolRecord& record : file.tool_records) {
    const auto* index = std::get_if<IdIndexRecord>(&record);
    for (const IdIndexRecord::Row& row : index != nullptr ? index->rows : IdIndexRecord().rows)
      cpus[row.id] = row.cpu;
  }
  const std::vector<Sample> samples = BodiesOf<Sample>(file);
  EXPECT_EQ(std::ranges::count_if(samples,
                                  [&](const Sample& sample) {
                                    return cpus[std::max(sample.id, sample.identifier)] ==
                                           Raw(sample.cpu);
                                  }),
            400);
  const Features& features = file.metadata.features;
  for (const NamedText& pmu : {NamedText{"cpu_core", "0-1"}, {"cpu_atom", "2-3"}}) {
    EXPECT_EQ(std::ranges::count(features.hybrid_cpus, pmu), 1) << pmu.name;
    const auto found =
        std::ranges::find(features.pmu_capabilities, pmu.name, &PmuCapabilities::pmu);
    ASSERT_TRUE(found != features.pmu_capabilities.end()) << pmu.name << " has no capabilities";
    EXPECT_EQ(std::ranges::count(found->capabilities, NamedText{"branches", "32"}), 1) << pmu.name;
  }
}

}  // namespace
}  // namespace perfrig
