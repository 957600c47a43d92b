// MMAP and MMAP2 records.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/core/base/file_descriptor.h"
#include "harness/subjects/kernel/vocabulary.h"

namespace perfrig {
namespace {

DEFINE_SUITE(mmap, "MMAP and MMAP2 records", .on = kMock | kKernel);

constexpr uint32_t kCode = PROT_READ | PROT_EXEC;
constexpr MappingRequest kFileCode = {kCode, MAP_PRIVATE, 3, 2};
constexpr Misc kUserMode(CpuMode::kUser);

template <typename Body>
void ExpectPlace(const Body& record, const Task& task, const TaskMapping& mapping) {
  EXPECT_EQ(record.pid, task.pid());
  EXPECT_EQ(record.tid, task.tid());
  EXPECT_EQ(record.start, mapping.start);
  EXPECT_EQ(record.size, mapping.size);
  EXPECT_EQ(record.path, mapping.path);
  // An anonymous mapping's offset means nothing.
  EXPECT_EQ(record.offset, mapping.inode != 0 ? mapping.offset : record.offset);
}

void ExpectIdentity(const Mmap2Record& record, const TaskMapping& mapping) {
  EXPECT_EQ((Numbers{record.device_major, record.device_minor, record.inode}),
            (Numbers{mapping.device_major, mapping.device_minor, mapping.inode}));
  EXPECT_EQ(record.protection, mapping.protection);
  EXPECT_EQ(record.flags, mapping.flags);
}

DEFINE_CASE(mmap, describes_a_file) {
  Task& thread = rig.Spawn().StartThread();
  TestEvent event = rig.OpenRing(Dummy({"mmap"}), thread);
  const TaskMapping mapping = thread.MapFile(kFileCode);
  const auto record = event.TakeOne<MmapRecord>();
  ExpectPlace(record, thread, mapping);
  EXPECT_EQ(record.misc, kUserMode);
}

DEFINE_CASE(mmap, describes_anonymous_code) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"mmap"}), task);
  const TaskMapping mapping = task.MapMemory({kCode, MAP_PRIVATE, 5});
  ExpectPlace(event.TakeOne<MmapRecord>(), task, mapping);
}

DEFINE_CASE(mmap, size_and_offset_have_64_bits) {
  const size_t pages = (size_t{5} << 30) / PageSize();
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"mmap"}), task);
  const TaskMapping mapping = task.MapFile({kCode, MAP_PRIVATE, pages, pages + 1});
  ExpectPlace(event.TakeOne<MmapRecord>(), task, mapping);
}

DEFINE_CASE(mmap, code_and_data_go_to_those_who_ask) {
  Task& task = rig.Spawn();
  TestEvent code_only = rig.OpenRing(Dummy({"mmap"}), task);
  TestEvent data_only = rig.OpenRing(Dummy({"mmap_data"}), task);
  TestEvent both = rig.OpenRing(Dummy({"mmap", "mmap_data"}), task);
  const TaskMapping data = task.MapFile({PROT_READ, MAP_PRIVATE});
  const TaskMapping code = task.MapFile(kFileCode);
  EXPECT_EQ(code_only.TakeOne<MmapRecord>().start, code.start);
  EXPECT_EQ(data_only.TakeOne<MmapRecord>().start, data.start);
  EXPECT_EQ(Each(both.Take<MmapRecord>(), &Seen<MmapRecord>::misc),
            (std::vector{Misc(CpuMode::kUser, MiscBit::kMmapData), kUserMode}));
}

DEFINE_CASE(mmap, data_needs_no_other_flag) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"mmap_data"}), task);
  const TaskMapping mapping = task.MapMemory({PROT_READ | PROT_WRITE, MAP_PRIVATE, 2});
  ExpectPlace(event.TakeOne<MmapRecord>(), task, mapping);
}

DEFINE_CASE(mmap, mmap2_identifies_the_file) {
  Task& thread = rig.Spawn().StartThread();
  TestEvent event = rig.OpenRing(Dummy({"mmap", "mmap2"}), thread);
  const TaskMapping mapping = thread.MapFile(kFileCode);
  const auto record = event.TakeOne<Mmap2Record>();
  ExpectPlace(record, thread, mapping);
  ExpectIdentity(record, mapping);
  EXPECT_EQ(record.misc, kUserMode);
}

DEFINE_CASE(mmap, mmap2_has_no_identity_for_anonymous_memory) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"mmap", "mmap2"}), task);
  const TaskMapping mapping = task.MapMemory({kCode, MAP_PRIVATE});
  const auto record = event.TakeOne<Mmap2Record>();
  ExpectPlace(record, task, mapping);
  ExpectIdentity(record, mapping);
  EXPECT_EQ(record.inode_generation, 0);
}

DEFINE_CASE(mmap, mmap2_has_every_protection_and_sharing) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"mmap", "mmap2", "mmap_data"}), task);
  for (const uint32_t sharing : {MAP_PRIVATE, MAP_SHARED}) {
    for (const uint32_t protection :
         {PROT_NONE, PROT_READ, PROT_WRITE, PROT_READ | PROT_WRITE, PROT_READ | PROT_EXEC}) {
      const TaskMapping mapping = task.MapFile({protection, sharing});
      const auto record = event.TakeOne<Mmap2Record>();
      ExpectIdentity(record, mapping);
      EXPECT_EQ(record.misc.Has(MiscBit::kMmapData), (protection & PROT_EXEC) == 0);
    }
  }
}

DEFINE_CASE(mmap, mmap2_marks_locked_memory) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"mmap", "mmap2"}), task);
  const TaskMapping mapping = task.MapFile({kCode, MAP_PRIVATE | MAP_LOCKED});
  ExpectIdentity(event.TakeOne<Mmap2Record>(), mapping);
}

DEFINE_CASE(mmap, each_event_gets_its_own_form) {
  Task& task = rig.Spawn();
  std::vector<TestEvent> events;
  for (const Attr& attr : {Dummy({"mmap"}), Dummy({"mmap", "mmap2"}), Dummy({"mmap"})}) {
    events.push_back(rig.OpenRing(attr, task));
  }
  task.MapFile(kFileCode);
  EXPECT_EQ(TypesOf(events[0].Drain()), "MMAP");
  EXPECT_EQ(TypesOf(events[1].Drain()), "MMAP2");
  EXPECT_EQ(TypesOf(events[2].Drain()), "MMAP");
}

DEFINE_CASE(mmap, build_id_replaces_the_identity, .needs = {"abi.build_id"}) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"mmap", "mmap2", "build_id"}), task);
  const TaskMapping mapping = task.MapFile(kFileCode);
  const auto record = event.TakeOne<Mmap2Record>();
  ExpectPlace(record, task, mapping);
  EXPECT_EQ(record.misc, Misc(CpuMode::kUser, MiscBit::kMmapBuildId));
  EXPECT_EQ(AsText(record.build_id.bytes()), kMappedBuildId);
  EXPECT_EQ(record.protection, kCode);
}

DEFINE_CASE(mmap, build_id_is_left_out_where_there_is_none, .needs = {"abi.build_id"}) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"mmap", "mmap2", "build_id"}), task);
  task.MapMemory({kCode, MAP_PRIVATE});
  EXPECT_EQ(event.TakeOne<Mmap2Record>().misc, kUserMode);
}

DEFINE_CASE(mmap, build_id_goes_only_to_those_who_ask, .needs = {"abi.build_id"}) {
  Task& task = rig.Spawn();
  const TestEvent before = rig.OpenRing(Dummy({"mmap", "mmap2", "build_id"}), task);
  TestEvent event = rig.OpenRing(Dummy({"mmap", "mmap2"}), task);
  const TestEvent after = rig.OpenRing(Dummy({"mmap", "mmap2", "build_id"}), task);
  task.MapFile(kFileCode);
  EXPECT_EQ(event.TakeOne<Mmap2Record>().misc.bits(), kUserMode.bits());
}

DEFINE_CASE(mmap, mprotect_reports_the_new_code, .on = kKernel) {
  Task& task = rig.Spawn();
  const TaskMapping mapping = task.MapFile({PROT_READ, MAP_PRIVATE, 4, 1});
  TestEvent event = rig.OpenRing(Dummy({"mmap"}), task);
  task.Execute(
      [](uint64_t page) -> uint64_t {
        return mprotect(reinterpret_cast<void*>(page), PageSize(), kCode);
      },
      Raw(mapping.start) + 2 * PageSize());
  const auto record = event.TakeOne<MmapRecord>();
  EXPECT_EQ(record.start, mapping.start + 2 * PageSize());
  EXPECT_EQ(record.size, PageSize());
  EXPECT_EQ(record.offset, FileOffset{3 * PageSize()});
}

DEFINE_CASE(mmap, exec_reports_the_code_and_the_stack, .on = kKernel) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"mmap", "mmap_data"}), task, 16);
  task.Exec();
  const auto records = event.Take<MmapRecord>();
  const std::string maps =
      ASSERT_OK(rig.kernel().ReadFile(fmt::format("/proc/{}/maps", task.pid())));
  const auto reported = [&](const std::string& line) {
    return std::any_of(records.begin(), records.end(), [&](const MmapRecord& record) {
      const Address start{std::stoull(line, nullptr, 16)};
      return line.ends_with(record.path) && record.start < start + (size_t{1} << 20) &&
             start < record.start + record.size + (size_t{1} << 20);
    });
  };
  for (size_t start = 0, end = 0; (end = maps.find('\n', start)) != maps.npos; start = end + 1) {
    const std::string line = maps.substr(start, end - start);
    const bool code = line.find(" r-xp ") != line.npos && !line.ends_with(' ');
    if (!code && !line.ends_with("[stack]")) continue;
    EXPECT_TRUE(reported(line)) << "no record for " << line;
  }
}

DEFINE_CASE(mmap, mmap2_alone_asks_for_code) {
  Task& task = rig.Spawn();
  // Linux looks for listeners only while some event has mmap or mmap_data.
  const TestEvent other = rig.Open(Dummy({"mmap"}), task);
  TestEvent event = rig.OpenRing(Dummy({"mmap2"}), task);
  task.MapFile(kFileCode);
  task.Exit();
  EXPECT_EQ(TypesOf(event.Drain()), "MMAP2 EXIT");
}

DEFINE_CASE(mmap, file_that_cannot_be_written_is_shared_all_the_same, .on = kKernel) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"mmap_data", "mmap2"}), task);
  task.Execute([](uint64_t) {
    const Result<FileDescriptor> file = FileDescriptor::Open("/proc/self/exe", O_RDONLY);
    return reinterpret_cast<uint64_t>(mmap(nullptr, 1, PROT_READ, MAP_SHARED, file->get(), 0));
  });
  const auto records = event.Take<Mmap2Record>();
  ASSERT_FALSE(records.empty());
  EXPECT_EQ(records.back().flags, MAP_SHARED);
}

DEFINE_CASE(mmap, heap_has_its_name, .on = kKernel) {
  if (rig.version() < Version{6, 6}) {
    return rig.context().Skip({"this kernel names only the whole heap", "use Linux 6.6 or later"});
  }
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"mmap_data"}), task);
  // The growth itself is reported before the kernel knows the new pages as the heap's.
  task.Execute(
      [](uint64_t page) -> uint64_t {
        const uint64_t inside =
            AlignUp(reinterpret_cast<uint64_t>(sbrk(static_cast<int>(3 * page))), page);
        return mprotect(reinterpret_cast<void*>(inside), page, PROT_READ);
      },
      PageSize());
  EXPECT_EQ(event.Take<MmapRecord>(2).back().path, "[heap]");
}

}  // namespace
}  // namespace perfrig
