// perf looks for a JIT compiler's symbols in this host's /tmp, whatever --symfs says. So this
// cannot be a fixture.
#include <fcntl.h>
#include <unistd.h>

#include <random>

#include "harness/core/base/file_descriptor.h"
#include "harness/subjects/tool/tool_rig.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

DEFINE_SUITE(jit_symbols, "The symbol map that a JIT compiler writes", .on = kCore | kPerf);

// The map of a process that cannot exist, since its pid is above any pid_max.
class SymbolMap {
 public:
  SymbolMap() = default;
  SymbolMap(const SymbolMap&) = delete;
  ~SymbolMap() {
    if (file_.valid()) unlink(path_.c_str());
  }

  Pid pid() const { return pid_; }
  Result<void> Write(std::string_view text) {
    file_ = PERFRIG_TRY(FileDescriptor::Open(path_, O_WRONLY | O_CREAT | O_EXCL, 0600));
    return WriteAll(file_.get(), text);
  }

 private:
  Pid pid_ = static_cast<Pid>(1 << 30 | std::random_device()() >> 2);
  std::string path_ = fmt::format("/tmp/perf-{}.map", pid_);
  FileDescriptor file_;
};

DEFINE_CASE(jit_symbols, each_line_is_a_start_a_size_and_a_name) {
  constexpr std::string_view kText =
      "7f0000001040 10 LazyCompile:*sum file.js:3\n"
      "7f0000001000 2a first\n"
      "0x7f0000002000 0x100 with_prefix\n";
  SymbolMap map;
  ASSERT_OK(map.Write(kText));
  FakeMachine machine;
  machine.files[fmt::format("/tmp/perf-{}.map", map.pid())] = kText;
  machine.Mmap(map.pid(), Address{0x7f0000000000}, 0x10000, "//anon", FileOffset{0x5000});

  const std::pair<uint64_t, const char*> places[] = {{0x0fff, "[unknown]"},
                                                     {0x1000, "first"},
                                                     {0x1029, "first"},
                                                     {0x102a, "[unknown]"},
                                                     {0x104f, "LazyCompile:*sum file.js:3"},
                                                     {0x20ff, "with_prefix"}};
  ExpectedSamples expected;
  for (const auto& [offset, name] : places) {
    machine.AddSample(map.pid(), Address{0x7f0000000000 + offset});
    expected.rows.push_back({{{"sym", name}}, {__FILE__, __LINE__}});
  }
  ASSERT_OK(rig.Install(machine));
  rig.Expect({.output = expected, .location = {__FILE__, __LINE__}});
}

}  // namespace
}  // namespace perfrig
