#include "fakes/programs/workload.h"

#include <linux/perf_event.h>

#include <numeric>

#include "harness/core/abi/data_src.h"

namespace perfrig {
namespace {

constexpr uint64_t kMillisecond = 1'000'000;

// Where the architecture's PERF_REG_ numbers put the stack pointer and the instruction pointer.
#if defined(__aarch64__)
constexpr size_t kStackRegister = 31;
constexpr size_t kInstructionRegister = 32;
#else
constexpr size_t kStackRegister = 7;
constexpr size_t kInstructionRegister = 8;
#endif

SampledAccess Access(Address address, MemOp op, Flags<MemLevel> level, MemLevelNumber number,
                     uint64_t latency) {
  const DataSource source{.op = op,
                          .level = level | MemLevel::kHit,
                          .snoop = MemSnoop::kNone,
                          .tlb = MemTlb::kL1 | MemTlb::kHit,
                          .level_number = number,
                          .block = MemBlock::kNa};
  return {address, op == MemOp::kStore, latency, source.bits()};
}

}  // namespace

std::string MockKallsyms() {
  return "ffffffff81000000 T _text\n"
         "ffffffff81000000 T _stext\n"
         "ffffffff81001000 T do_idle\n"
         "ffffffff81002000 T schedule\n"
         "ffffffff81003000 T page_fault\n"
         "ffffffff81004000 T _etext\n"
         "ffffffff81005000 D _edata\n";
}

Work WorkAt(std::vector<Address> user_frames, Address stack, uint64_t nanoseconds) {
  Work work = Work::Typical(nanoseconds, {.user_frames = std::move(user_frames)});
  CodePosition& position = work.position;
  std::iota(position.registers.begin(), position.registers.end(), 0);
  position.registers[kStackRegister] = Raw(stack);
  position.registers[kInstructionRegister] = Raw(position.ip());
  const std::vector<Address>& frames = position.user_frames;
  for (size_t i = 0; i < frames.size(); ++i) {
    work.branches.push_back({.from = frames[i] + 4,
                             .to = frames[i],
                             .mispredicted = 1,
                             .cycles = 20,
                             .type = PERF_BR_COND});
    if (i + 1 == frames.size()) break;
    work.branches.push_back({.from = frames[i + 1],
                             .to = frames[i],
                             .predicted = 1,
                             .cycles = 3,
                             .type = PERF_BR_CALL});
  }
  work.accesses = {
      Access(stack, MemOp::kLoad, MemLevel::kL1, MemLevelNumber::kL1, 5),
      Access(stack - 64, MemOp::kLoad, MemLevel::kL3, MemLevelNumber::kL3, 40),
      Access(stack - 128, MemOp::kLoad, MemLevel::kLocalRam, MemLevelNumber::kRam, 250),
      Access(stack - 192, MemOp::kStore, MemLevel::kL1, MemLevelNumber::kL1, 0)};
  return work;
}

MockWorkload StandardWorkload(uint64_t milliseconds) {
  return [milliseconds](const StartedProgram& program) {
    const preload::Landmarks& at = program.landmarks;
    const Address entry{at.entry};
    std::vector<Step> steps;
    for (uint64_t i = 0; i < milliseconds; ++i) {
      const uint64_t turn = i % 10;
      std::vector<Address> frames = {entry};
      if (turn >= 5) frames = {Address{turn == 8 ? at.free : at.malloc}, entry + 8};
      Step& step =
          steps.emplace_back(Step{WorkAt(std::move(frames), Address{at.stack}, kMillisecond),
                                  Cpu{static_cast<int>(i * program.cpus / milliseconds)}});
      if (turn < 9) continue;
      step.work.position.kernel_frames = {kMockPageFault};
      step.page_faults = 1;
    }
    return steps;
  };
}

}  // namespace perfrig
