#include "harness/core/symbols/instruction_set.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <array>
#include <initializer_list>

namespace perfrig {
namespace {

using enum InstructionSet;

constexpr auto kPrefixes = std::to_array<std::pair<std::string_view, InstructionSet>>({
    {"x86", kX86},
    {"i386", kX86},
    {"i686", kX86},
    {"aarch64", kArm64},
    {"arm64", kArm64},
    {"arm", kArm},
    {"ppc", kPowerPc},
    {"riscv", kRiscV},
    {"s390", kS390},
});

// Registers such as r0 to r10, or with a count of zero, a single one that has just the name.
struct RegisterRun {
  RegisterRun(const char* name, size_t count = 0, size_t first = 0)
      : name(name), count(count), first(first) {}
  const char* name;
  size_t count;
  size_t first;
};

std::string NameAmong(size_t number, std::initializer_list<RegisterRun> runs) {
  for (const RegisterRun& run : runs) {
    if (run.count == 0 && number == 0) return run.name;
    if (number < run.count) return fmt::format("{}{}", run.name, run.first + number);
    number -= std::max<size_t>(run.count, 1);
  }
  return "unknown";
}

}  // namespace

InstructionSet InstructionSetOf(std::string_view machine) {
  utsname host{};
  if (machine.empty() && uname(&host) == 0) machine = host.machine;
  for (const auto& [prefix, instruction_set] : kPrefixes) {
    if (machine.starts_with(prefix)) return instruction_set;
  }
  return kOther;
}

std::string RegisterName(InstructionSet instruction_set, size_t number) {
  switch (instruction_set) {
    case kX86:
      // Each XMM register takes two numbers.
      if (number >= 32) return fmt::format("XMM{}", (number - 32) / 2);
      return NameAmong(number, {"AX", "BX", "CX", "DX", "SI", "DI", "BP", "SP", "IP", "FLAGS", "CS",
                                "SS", "DS", "ES", "FS", "GS", RegisterRun("R", 8, 8)});
    case kArm:
      return NameAmong(number, {RegisterRun("r", 11), "fp", "ip", "sp", "lr", "pc"});
    case kArm64:
      return number == 46 ? "vg" : NameAmong(number, {RegisterRun("x", 30), "lr", "sp", "pc"});
    case kPowerPc:
      return NameAmong(number, {RegisterRun("r", 32), "nip", "msr", "orig_r3", "ctr", "link", "xer",
                                "ccr", "softe", "trap", "dar", "dsisr", "sier", "mmcra"});
    case kRiscV:
      return NameAmong(number,
                       {"pc", "ra", "sp", "gp", "tp", RegisterRun("t", 3), "s0", "s1",
                        RegisterRun("a", 8), RegisterRun("s", 10, 2), RegisterRun("t", 4, 3)});
    case kS390:
      return NameAmong(number, {RegisterRun("R", 16), RegisterRun("FP", 16), "MASK", "PC"});
    case kOther:
      break;
  }
  return "unknown";
}

}  // namespace perfrig
