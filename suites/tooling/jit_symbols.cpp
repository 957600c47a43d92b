// perf looks for a JIT compiler's symbols in this host's /tmp, whatever --symfs says. So this
// cannot be a fixture.
#include <fcntl.h>

#include <random>

#include "harness/core/base/file_descriptor.h"
#include "harness/subjects/tool/tool_rig.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

DEFINE_SUITE(jit_symbols, "The symbol map that a JIT compiler writes", .on = kCore | kPerf);

// Returns the map's process, which cannot exist, since its pid is above any pid_max.
Result<Pid> WriteSymbolMap(CaseContext& context, std::string_view text) {
  const auto pid = static_cast<Pid>(1 << 30 | std::random_device()() >> 2);
  const std::string path = fmt::format("/tmp/perf-{}.map", pid);
  PERFRIG_TRY(context.RemoveAfterCase(path));
  const FileDescriptor file =
      PERFRIG_TRY(FileDescriptor::Open(path, O_WRONLY | O_CREAT | O_EXCL, 0600));
  PERFRIG_TRY(WriteAll(file.get(), text));
  return pid;
}

DEFINE_CASE(jit_symbols, each_line_is_a_start_a_size_and_a_name) {
  const std::string long_name = fmt::format("JS:*{} /app/x.js:3", std::string(1100, 'n'));
  const std::string text =
      "7f0000001040 10 LazyCompile:*sum file.js:3\n"
      "7f0000001000 2a first\n"
      "0x7f0000002000 0x100 with_prefix\n"
      "7F000000300A 1B Sum\n"
      "7f0000003100 0 without_a_size\n"
      "7f0000004000 10 " +
      long_name +
      "\n"
      "7f0000010000 100012345 large\n";
  const Pid pid = ASSERT_OK(WriteSymbolMap(rig.context(), text));
  FakeMachine machine;
  machine.files[fmt::format("/tmp/perf-{}.map", pid)] = text;
  // The map is the process's, whichever thread made it.
  constexpr Address kStart{0x7f0000000000};
  machine.Add({CpuMode::kUser, MmapRecord{pid, Tid{Raw(pid) + 1}, kStart, uint64_t{1} << 33,
                                          FileOffset{0x5000}, "//anon"}});

  const std::pair<uint64_t, std::string> places[] = {{0x0fff, "[unknown]"},
                                                     {0x1000, "first"},
                                                     {0x1029, "first"},
                                                     {0x102a, "[unknown]"},
                                                     {0x104f, "LazyCompile:*sum file.js:3"},
                                                     {0x20ff, "with_prefix"},
                                                     {0x3024, "Sum"},
                                                     {0x3100, "without_a_size"},
                                                     {0x3101, "[unknown]"},
                                                     {0x4000, long_name},
                                                     {0x100022344, "large"},
                                                     {0x100022345, "[unknown]"}};
  ExpectedSamples expected;
  for (const auto& [offset, name] : places) {
    machine.AddSample(pid, kStart + offset);
    expected.rows.push_back(
        {{{"sym", name}, {"dso", fmt::format("perf-{}.map", pid)}}, {__FILE__, __LINE__}});
  }
  ASSERT_OK(rig.Install(machine));
  rig.Expect({.output = expected, .location = {__FILE__, __LINE__}});
}

}  // namespace
}  // namespace perfrig
