#include "harness/core/machine/stack_walker.h"

#include <dwarf.h>
#include <execinfo.h>
#include <gmock/gmock.h>
#include <link.h>
#include <ucontext.h>

#include <csignal>

namespace perfrig {
namespace {

using testing::ElementsAre;

#if defined(__x86_64__) || defined(__aarch64__)
// This thread as a kernel would sample it, and its stack as the C library walks it.
struct Snapshot {
  uint64_t mask = 0;
  std::vector<uint64_t> registers;
  std::vector<std::byte> stack;
  std::vector<void*> backtrace = std::vector<void*>(100);
  const std::byte* stack_end = nullptr;
} snapshot;

[[gnu::no_sanitize_address]] void TakeSnapshot(int /*signal*/) {
  ucontext_t context;
  getcontext(&context);
  const mcontext_t& state = context.uc_mcontext;
#ifdef __x86_64__
  snapshot.mask = 0b111 << 6;
  for (const int number : {REG_RBP, REG_RSP, REG_RIP}) {
    snapshot.registers.push_back(state.gregs[number]);
  }
  const uint64_t stack_pointer = state.gregs[REG_RSP];
#else
  snapshot.mask = uint64_t{0b1111} << 29;
  snapshot.registers = {state.regs[29], state.regs[30], state.sp, state.regs[30]};
  const uint64_t stack_pointer = state.sp;
#endif
  for (auto* at = reinterpret_cast<const std::byte*>(stack_pointer); at < snapshot.stack_end;
       ++at) {
    snapshot.stack.push_back(std::byte{*at});
  }
  snapshot.backtrace.resize(backtrace(snapshot.backtrace.data(), snapshot.backtrace.size()));
}

void MapThisProcess(Machine& machine) {
  const auto visit = [](dl_phdr_info* object, size_t, void* into) {
    for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      static_cast<Machine*>(into)->Apply(
          {CpuMode::kUser,
           MmapRecord{Pid{1}, Tid{1}, Address{object->dlpi_addr + segment.p_vaddr}, segment.p_memsz,
                      FileOffset{segment.p_offset},
                      *object->dlpi_name != '\0' ? object->dlpi_name : "/proc/self/exe"}});
    }
    return 0;
  };
  dl_iterate_phdr(visit, &machine);
}

// Through this program, the C library's optimized code and, on x86-64, a signal frame.
TEST(StackWalker, UnwindsThisProcessAsTheCLibraryDoes) {
  snapshot.stack_end = static_cast<const std::byte*>(__builtin_frame_address(0));
  const auto compare = [](const void*, const void*) {
#ifdef __x86_64__
    std::signal(SIGUSR1, TakeSnapshot);
    return std::raise(SIGUSR1);
#else
    return TakeSnapshot(0), 0;
#endif
  };
  std::array<int, 2> numbers = {};
  qsort(numbers.data(), numbers.size(), sizeof(int), compare);

  Machine machine;
  MapThisProcess(machine);
  const Attr attr = {.sample_regs_user = snapshot.mask};
  const Sample sample = {.user_registers = {Registers::kAbi64, snapshot.registers},
                         .user_stack = {snapshot.stack, snapshot.stack.size()}};
  StackWalker walker(machine);
  const auto frames =
      walker.Walk({attr, sample, machine.GetThread(Pid{1}, Tid{1}), CpuMode::kUser});

  ASSERT_GE(frames.size(), 5);
  const Location outermost =
      machine.Resolve(machine.GetThread(Pid{1}, Tid{1}), CpuMode::kUser, frames.back().address);
  EXPECT_THAT(std::string(outermost.symbol->name), testing::EndsWith("::TestBody"));
  // A sanitizer's wrapper of backtrace() may come first.
  auto expected = std::find(snapshot.backtrace.begin(), snapshot.backtrace.end(),
                            reinterpret_cast<void*>(Raw(frames[1].address) + 1));
  for (const StackFrame& frame : frames.subspan(1)) {
    ASSERT_NE(expected, snapshot.backtrace.end());
    EXPECT_LE(reinterpret_cast<uint64_t>(*expected++) - Raw(frame.address), 1);
  }
}
#endif

// arm64 code, by the kilobyte: a leaf that keeps its return address in x30, a function that saved
// x29 and x30 at the bottom of its 32 bytes, and the outermost function.
class Arm64Code : public testing::Test {
 protected:
  static constexpr uint64_t kLinkRegister = uint64_t{1} << 30;
  static constexpr uint64_t kSigned = uint64_t{0x55} << 48;

  static DwarfExpression Below(int64_t bytes) {
    return {{DW_OP_call_frame_cfa}, {DW_OP_plus_uconst, static_cast<uint64_t>(-bytes)}};
  }

  const std::vector<FrameRule> rules_ = {
      {.frame_address = {{DW_OP_bregx, 31, 0}}, .return_register = 30},
      {.frame_address = {{DW_OP_bregx, 31, 32}},
       .saved = {{29, Below(32)}, {30, Below(24)}},
       .return_register = 30},
      {.frame_address = {{DW_OP_bregx, 31, 0}}, .return_register = 30, .is_outermost = true}};
  const Unwinder unwinder_{
      InstructionSet::kArm64, [this](Address address) {
        const size_t index = Raw(address) / 0x400;
        return index < rules_.size() ? CodeRule{true, true, &rules_[index]} : CodeRule{true};
      }};
};

TEST_F(Arm64Code, UnwindsThroughTheLinkRegisterAndSignedReturnAddresses) {
  const std::vector<uint64_t> registers = {0x410, 0x9000, 0x20};  // x30, sp, pc.
  const std::vector<uint64_t> stack = {0, kSigned | 0x420, 0, 0, 0, kSigned | 0x810, 0, 0};
  Sample sample = {.user_registers = {Registers::kAbi64, registers},
                   .user_stack = {std::as_bytes(std::span(stack)), 64}};
  EXPECT_THAT(unwinder_.Unwind(sample, 7 * kLinkRegister, 127),
              ElementsAre(Address{0x20}, Address{0x40f}, Address{0x41f}, Address{0x80f}));
  sample.user_stack.valid_size = 32;
  EXPECT_THAT(unwinder_.Unwind(sample, 7 * kLinkRegister, 127),
              ElementsAre(Address{0x20}, Address{0x40f}, Address{0x41f}, kStackCutShort));
}

TEST_F(Arm64Code, LinkRegisterIsACallerOnlyUntilItIsSaved) {
  const std::vector<uint64_t> link = {kSigned | 0x410};
  const Sample sample = {.user_registers = {Registers::kAbi64, link}};
  EXPECT_EQ(unwinder_.FindLeafCaller(sample, kLinkRegister, Address{0x20}), Address{0x40f});
  EXPECT_EQ(unwinder_.FindLeafCaller(sample, kLinkRegister, Address{0x430}), std::nullopt);
}

}  // namespace
}  // namespace perfrig
