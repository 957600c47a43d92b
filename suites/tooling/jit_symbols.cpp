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
  constexpr std::string_view kText =
      "7f0000001040 10 LazyCompile:*sum file.js:3\n"
      "7f0000001000 2a first\n"
      "0x7f0000002000 0x100 with_prefix\n";
  const Pid pid = ASSERT_OK(WriteSymbolMap(rig.context(), kText));
  FakeMachine machine;
  machine.files[fmt::format("/tmp/perf-{}.map", pid)] = kText;
  machine.Mmap(pid, Address{0x7f0000000000}, 0x10000, "//anon", FileOffset{0x5000});

  const std::pair<uint64_t, const char*> places[] = {{0x0fff, "[unknown]"},
                                                     {0x1000, "first"},
                                                     {0x1029, "first"},
                                                     {0x102a, "[unknown]"},
                                                     {0x104f, "LazyCompile:*sum file.js:3"},
                                                     {0x20ff, "with_prefix"}};
  ExpectedSamples expected;
  for (const auto& [offset, name] : places) {
    machine.AddSample(pid, Address{0x7f0000000000 + offset});
    expected.rows.push_back({{{"sym", name}}, {__FILE__, __LINE__}});
  }
  ASSERT_OK(rig.Install(machine));
  rig.Expect({.output = expected, .location = {__FILE__, __LINE__}});
}

}  // namespace
}  // namespace perfrig
