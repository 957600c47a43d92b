// Which files a machine takes symbols from. The fixture suites cover what it makes of records.

#include "harness/core/machine/machine.h"

#include <elf.h>
#include <gmock/gmock.h>
#include <lzma.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <zlib.h>

#include "fakes/objects/elf_writer.h"
#include "harness/core/base/files.h"
#include "harness/core/base/subprocess.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

constexpr uint64_t kText = 0xffffffff81000000;
constexpr uint64_t kModule = 0xffffffffc0000000;
constexpr uint64_t kProgram = 0x7000'0000'0000;
constexpr Pid kPid{7};
constexpr std::string_view kId = "twenty bytes of id..";
constexpr std::string_view kOtherId = "another twenty bytes";
constexpr std::string_view kKallsyms =
    "ffffffff81000000 T _text\n"
    "ffffffff81000100 T schedule\n"
    "ffffffff81001000 T _etext\n"
    "ffffffffc0000000 t ext4_read\t[ext4]\n";

std::string BuildIdNote(std::string_view id) {
  ByteWriter note;
  for (const uint32_t word : {4, static_cast<int>(id.size()), NT_GNU_BUILD_ID}) note.Write(word);
  note.WriteCString("GNU");
  note.WriteBytes(AsBytes(id));
  return std::string(AsText(note.bytes()));
}

FakeObject Library(const std::string& function, uint64_t address, std::string_view id = {}) {
  const Bytes bytes = AsBytes(id);
  return {.symbols = {{.name = function, .address = ElfAddress{address}, .size = 0x100}},
          .build_id = {bytes.begin(), bytes.end()}};
}

// A host named "here" that runs kernel 6.1 with the id kId.
class MachineTest : public testing::Test {
 protected:
  void SetUp() override {
    EXPECT_OK(WriteFile(host_ / "proc/kallsyms", kKallsyms));
    EXPECT_OK(WriteFile(host_ / "proc/sys/kernel/hostname", "here\n"));
    EXPECT_OK(WriteFile(host_ / "proc/sys/kernel/osrelease", "6.1\n"));
    EXPECT_OK(WriteFile(host_ / "sys/kernel/notes", BuildIdNote(kId)));
  }

  void Boot(const RecordedHost& recorded, std::string_view id, uint64_t text = kText,
            uint64_t size = 0x1000) {
    machine_.emplace(options_, recorded);
    machine_->SetBuildId(CpuMode::kKernel, "[kernel.kallsyms]", BuildId(id));
    Map(CpuMode::kKernel, text, size, "[kernel.kallsyms]_text", text);
    Map(CpuMode::kKernel, kModule, 0x1000, "/lib/ext4.ko");
  }

  void Map(CpuMode mode, uint64_t start, uint64_t size, std::string_view path,
           uint64_t offset = 0) {
    machine_->Apply({mode, MmapRecord{kPid, MainThreadOf(kPid), Address{start}, size,
                                      FileOffset{offset}, path}});
  }

  // "OBJECT SYMBOL".
  std::string At(uint64_t address) {
    const Location at = machine_->ResolveEitherSide(machine_->GetThread(kPid, MainThreadOf(kPid)),
                                                    CpuMode::kUser, Address{address});
    return fmt::format("{} {}", at.dso ? at.dso->short_name() : "-",
                       at.symbol ? at.symbol->name : "-");
  }

  std::string InProgram(uint64_t offset) {
    machine_.emplace(options_);
    Map(CpuMode::kUser, kProgram, 0x10000, host_ / "app");
    return At(kProgram + offset);
  }

  void AddSection(const std::string& name, std::string_view content) {
    EXPECT_OK(WriteFile(host_ / "section", content));
    const ProgramOutput added =
        ASSERT_OK(RunProgram({{"objcopy", "-I", "elf64-little", "--add-section",
                               name + '=' + (host_ / "section"), host_ / "app"}}));
    EXPECT_TRUE(added.status.ok()) << added.err;
  }

  TempFolder host_ = *TempFolder::Create();
  SymbolOptions options_ = {.build_id_cache = host_ / "cache", .host_root = host_.path()};
  std::optional<Machine> machine_;
};

TEST_F(MachineTest, RunningKernelServesARecordingWithItsBuildId) {
  Boot({"elsewhere"}, kId);
  EXPECT_EQ(At(kText + 0x110), "[kernel.kallsyms] schedule");
  EXPECT_EQ(At(kModule + 0x10), "[ext4] ext4_read");
}

TEST_F(MachineTest, RunningKernelNeverServesAnotherBuild) {
  Boot({"here", "6.1"}, kOtherId);
  EXPECT_EQ(At(kText + 0x110), "[kernel.kallsyms] -");
  EXPECT_EQ(At(kModule + 0x10), "[ext4] -");
}

TEST_F(MachineTest, WithoutABuildIdNameReleaseAndLayoutMustAllAgree) {
  const auto symbol = [&](const RecordedHost& recorded, uint64_t text, uint64_t size) {
    Boot(recorded, "", text, size);
    return At(text + 0x110);
  };
  EXPECT_EQ(symbol({"here", "6.1"}, kText, 0x1000), "[kernel.kallsyms] schedule");
  EXPECT_EQ(symbol({"here", "6.1"}, kText + 0x200000, 0x1000), "[kernel.kallsyms] schedule");
  EXPECT_EQ(symbol({"here", "6.1"}, kText + 0x200000, 0x2000), "[kernel.kallsyms] -");
  EXPECT_EQ(symbol({"here", "6.2"}, kText, 0x1000), "[kernel.kallsyms] -");
  EXPECT_EQ(symbol({"elsewhere", "6.1"}, kText, 0x1000), "[kernel.kallsyms] -");
  EXPECT_EQ(symbol({}, kText, 0x1000), "[kernel.kallsyms] -");
}

TEST_F(MachineTest, AnotherBootHasTheKernelsSymbolsButNotThoseOfItsModules) {
  Boot({}, kId, kText + 0x200000);
  EXPECT_EQ(At(kText + 0x200110), "[kernel.kallsyms] schedule");
  EXPECT_EQ(At(kModule + 0x10), "[ext4] -");
}

TEST_F(MachineTest, CacheHasTheKallsymsOfAnotherKernel) {
  EXPECT_OK(WriteFile(host_ / ("cache/.build-id/" + BuildId(kOtherId).ToPath() + "/kallsyms"),
                      "ffffffff81000000 T _text\nffffffff81000100 T cached\n"));
  Boot({}, kOtherId);
  EXPECT_EQ(At(kText + 0x110), "[kernel.kallsyms] cached");
}

TEST_F(MachineTest, VmlinuxIsMovedToWhereTheKernelWasAndMustHaveItsBuildId) {
  FakeObject image = Library("from_image", kText + 0x300, kOtherId);
  image.symbols.push_back({.name = "_text", .address = ElfAddress{kText + 0x200}});
  image.segments = {{FileOffset{}, ElfAddress{kText}, 0x1000}};
  options_.vmlinux = host_ / "vmlinux";
  EXPECT_OK(WriteElf(image, options_.vmlinux));
  Boot({}, kOtherId, kText + 0x400000);
  EXPECT_EQ(At(kText + 0x400110), "[kernel.kallsyms] from_image");
  Boot({}, "a third build", kText + 0x400000);
  EXPECT_EQ(At(kText + 0x400110), "[kernel.kallsyms] -");
}

TEST_F(MachineTest, KcoreReplacesModulesAndIsMergedAroundBpfPrograms) {
  EXPECT_OK(
      WriteElf({.segments = {{FileOffset{}, ElfAddress{kModule}, 0x8000}}}, host_ / "proc/kcore"));
  Boot({}, kId);
  KsymbolRecord program = {Address{kModule + 0x4000}, 0x100, KsymbolRecord::kBpf, 0, "bpf_prog_1"};
  machine_->Apply({{}, program});
  EXPECT_EQ(At(kModule + 0x10), "[kernel.kallsyms] ext4_read");
  EXPECT_EQ(At(kModule + 0x4010), "bpf_prog_1 bpf_prog_1");
  EXPECT_EQ(At(kModule + 0x4100), "[kernel.kallsyms] -");
  program.flags = KsymbolRecord::kUnregister;
  machine_->Apply({{}, program});
  EXPECT_EQ(At(kModule + 0x4010), "[kernel.kallsyms] -");
}

TEST_F(MachineTest, OwnVdsoServesOnlyARecordingOfThisHost) {
  if (getauxval(AT_SYSINFO_EHDR) == 0) GTEST_SKIP() << "this process has no vdso";
  const auto has_clock = [&](const RecordedHost& recorded, std::string_view id) {
    machine_.emplace(options_, recorded);
    machine_->SetBuildId(CpuMode::kUser, "[vdso]", BuildId(id));
    Map(CpuMode::kUser, kProgram, 0x4000, "[vdso]");
    std::string names;
    for (uint64_t offset = 0; offset < 0x4000; offset += 4) names += At(kProgram + offset);
    return names.find("clock_gettime") != std::string::npos;
  };
  EXPECT_TRUE(has_clock({"here", "6.1"}, ""));
  EXPECT_FALSE(has_clock({"elsewhere", "6.1"}, ""));
  EXPECT_FALSE(has_clock({"here", "6.1"}, kOtherId));
}

TEST_F(MachineTest, MiniDebugInfoAddsToTheDynamicSymbols) {
  FakeObject program = Library("exported", 0x1000);
  program.symbols.front().dynamic = true;
  program.segments = {{FileOffset{}, ElfAddress{}, 0x3000}};
  EXPECT_OK(WriteElf(program, host_ / "app"));
  EXPECT_OK(WriteElf(Library("internal", 0x2000), host_ / "mini"));
  const std::string mini = ASSERT_OK(ReadFile(host_ / "mini"));
  std::vector<uint8_t> packed(lzma_stream_buffer_bound(mini.size()));
  size_t size = 0;
  ASSERT_EQ(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr,
                                    reinterpret_cast<const uint8_t*>(mini.data()), mini.size(),
                                    packed.data(), &size, packed.size()),
            LZMA_OK);
  AddSection(".gnu_debugdata", {reinterpret_cast<const char*>(packed.data()), size});
  EXPECT_EQ(InProgram(0x1010), "app exported");
  EXPECT_EQ(InProgram(0x2010), "app internal");
}

TEST_F(MachineTest, WithoutABuildIdADebugLinkMustHaveItsChecksum) {
  EXPECT_OK(WriteElf({.segments = {{FileOffset{}, ElfAddress{}, 0x3000}}}, host_ / "app"));
  EXPECT_OK(WriteElf(Library("right", 0x1000), host_ / "app.debug"));
  const std::string debug = ASSERT_OK(ReadFile(host_ / "app.debug"));
  ByteWriter link(ByteOrder::little);
  link.WriteCString("app.debug", 4);
  link.Write<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(debug.data()), debug.size()));
  AddSection(".gnu_debuglink", AsText(link.bytes()));
  EXPECT_EQ(InProgram(0x1010), "app right");
  EXPECT_OK(WriteElf(Library("stale", 0x1000), host_ / "app.debug"));
  EXPECT_EQ(InProgram(0x1010), "app -");
}

TEST_F(MachineTest, ABinaryCutShortOrOverwrittenAnywhereDoesNoHarm) {
  FakeObject program = Library("work", 0x300, kId);
  program.imports = {"malloc"};
  program.symbols.front().source = "work.c";
  program.symbols.front().lines = {{0, 3}};
  program.symbols.front().inlines = {{"helper", 0, 0x20, 4}};
  program.symbols.front().frame_size = 32;
  program.segments = {{FileOffset{}, ElfAddress{}, 0x400}};
  EXPECT_OK(WriteElf(program, host_ / "app"));
  const std::string whole = ASSERT_OK(ReadFile(host_ / "app"));
  ASSERT_EQ(InProgram(0x310), "app work");
  for (size_t at = 0; at < whole.size(); at += 7) {
    for (const std::string& damaged :
         {whole.substr(0, at), std::string(whole).replace(at, 3, 3, '\xff')}) {
      EXPECT_OK(WriteFile(host_ / "app", damaged));
      const SymbolSearch search(options_, {});
      Dso dso({.name = host_ / "app"}, &search);
      const Symbol* symbol = dso.FindSymbol(FileOffset{0x310});
      EXPECT_TRUE(!symbol || (Raw(symbol->start) <= 0x310 && 0x310 < Raw(symbol->end)));
      dso.FindInlineFrames(FileOffset{0x310});
      dso.FindFrameRule(FileOffset{0x310});
    }
  }
}

TEST_F(MachineTest, ExitedProcessesAreForgottenUnlessAThreadStillRuns) {
  machine_.emplace(options_);
  const auto exit = [&](int id) { machine_->Apply({{}, ExitRecord{Pid{id}, {}, Tid{id}}}); };
  Map(CpuMode::kUser, kProgram, 0x1000, "/absent");
  const Thread& sibling = machine_->GetThread(kPid, Tid{8});
  exit(7);
  for (int id = 100; id < 10'000; ++id) {
    machine_->Apply({{}, ForkRecord{Pid{id}, kPid, Tid{id}, sibling.tid}});
    exit(id);
  }
  EXPECT_EQ(At(kProgram), "absent -");
  EXPECT_EQ(machine_->GetThread(Pid{9'999}, Tid{9'999}).space->maps().size(), 1);
  EXPECT_EQ(machine_->GetThread(Pid{100}, Tid{100}).space->maps().size(), 0);
}

}  // namespace
}  // namespace perfrig
