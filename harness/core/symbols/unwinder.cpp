#include "harness/core/symbols/unwinder.h"

#include <dwarf.h>

#include <array>

namespace perfrig {
namespace {

using Value = std::optional<uint64_t>;

constexpr size_t kRegisters = FrameRule::kRegisters;
constexpr uint8_t kArm64LinkRegister = 30;
constexpr size_t kUsualDepth = 64;
using RegisterFile = std::array<Value, kRegisters>;

// An architecture's registers, by DWARF's numbers.
struct Convention {
  uint8_t frame_pointer;
  uint8_t stack_pointer;
  uint8_t program_counter;
  uint64_t code_address_bits;  // The others may hold a pointer authentication code.
  size_t (*perf_number)(size_t);
};

constexpr Convention kX86Convention = {6, 7, 16, UINT64_MAX, [](size_t number) -> size_t {
                                         constexpr std::array<uint8_t, 8> kFirst = {0, 3, 2, 1,
                                                                                    4, 5, 6, 7};
                                         if (number < kFirst.size()) return kFirst[number];
                                         return number == 16 ? 8 : number + 8;
                                       }};
constexpr Convention kArm64Convention = {29, 31, 32, (uint64_t{1} << 48) - 1,
                                         [](size_t number) { return number; }};

RegisterFile SampledRegisters(const Registers& sampled, uint64_t mask,
                              const Convention& convention) {
  RegisterFile registers;
  for (size_t number = 0; number <= convention.program_counter; ++number) {
    const uint64_t bit = uint64_t{1} << convention.perf_number(number);
    const size_t index = std::popcount(mask & (bit - 1));
    if ((mask & bit) != 0 && index < sampled.values.size()) {
      registers[number] = sampled.values[index];
    }
  }
  return registers;
}

Value Combine(uint8_t code, uint64_t a, uint64_t b) {
  const auto order = static_cast<int64_t>(a) <=> static_cast<int64_t>(b);
  switch (code) {
    case DW_OP_plus:
      return a + b;
    case DW_OP_minus:
      return a - b;
    case DW_OP_mul:
      return a * b;
    case DW_OP_and:
      return a & b;
    case DW_OP_or:
      return a | b;
    case DW_OP_shl:
      return b < 64 ? a << b : 0;
    case DW_OP_shr:
      return b < 64 ? a >> b : 0;
    case DW_OP_ge:
      return order >= 0;
    case DW_OP_lt:
      return order < 0;
    default:
      return std::nullopt;
  }
}

// One frame's registers, over the copy of the stack. What was not sampled has no value.
class Frame {
 public:
  Frame(const Convention& convention, const Sample& sample, uint64_t mask)
      : convention_(convention),
        registers_(SampledRegisters(sample.user_registers, mask, convention)),
        stack_(sample.user_stack.bytes.bytes().first(sample.user_stack.valid_size)),
        stack_start_(stack_pointer().value_or(0)) {}

  Value program_counter() const { return registers_[convention_.program_counter]; }
  // Whether the return address was looked for beyond the end of the copy.
  bool ran_out() const { return ran_out_; }
  Value stack_pointer() const { return registers_[convention_.stack_pointer]; }

  void StepByRule(const FrameRule& rule) {
    const Value frame_address = Evaluate(rule.frame_address, std::nullopt);
    // A location is in terms of the callee's registers, so none changes before all are fetched.
    for (const FrameRule::Saved& saved : rule.saved) {
      fetched_[saved.number] = Fetch(saved.location, frame_address);
    }
    for (const FrameRule::Saved& saved : rule.saved)
      registers_[saved.number] = fetched_[saved.number];
    registers_[convention_.stack_pointer] = frame_address;
    ReturnTo(rule.is_outermost ? std::nullopt : Register(rule.return_register));
    ran_out_ = !rule.is_outermost && !program_counter() &&
               frame_address.value_or(0) > stack_start_ + stack_.size();
  }

  void StepByFramePointer() {
    constexpr uint64_t kLargestFrame = 0x4000;
    const uint64_t record = registers_[convention_.frame_pointer].value_or(0);
    if (record - stack_pointer().value_or(0) > kLargestFrame) return ReturnTo(std::nullopt);
    registers_[convention_.frame_pointer] = Read(record);
    registers_[convention_.stack_pointer] = record + 2 * sizeof(uint64_t);
    ReturnTo(Read(record + sizeof(uint64_t)));
  }

 private:
  void ReturnTo(Value address) {
    if (address) *address &= convention_.code_address_bits;
    registers_[convention_.program_counter] = address;
  }

  Value Register(uint64_t number) const {
    return number < kRegisters ? registers_[number] : std::nullopt;
  }

  Value Read(Value address) const {
    if (!address || stack_.size() < sizeof(uint64_t)) return std::nullopt;
    const uint64_t at = *address - stack_start_;
    if (at > stack_.size() - sizeof(uint64_t)) return std::nullopt;
    return Load<uint64_t>(stack_.data() + at, ByteOrder::little);
  }

  // What a location holds: it is a register, a value, or else an address.
  Value Fetch(const DwarfExpression& location, Value frame_address) const {
    if (frame_address && location.size() == 2 && location[0].code == DW_OP_call_frame_cfa &&
        location[1].code == DW_OP_plus_uconst) [[likely]] {
      return Read(*frame_address + location[1].first);
    }
    if (location.front().code == DW_OP_regx) return Register(location.front().first);
    const Value result = Evaluate(location, frame_address);
    return location.back().code == DW_OP_stack_value ? result : Read(result);
  }

  // Knows the operations that compilers, linkers and C libraries use to describe frames.
  Value Evaluate(const DwarfExpression& expression, Value frame_address) const {
    std::array<uint64_t, 16> stack;
    size_t depth = 0;
    const auto pop = [&] { return depth > 0 ? stack[--depth] : 0; };
    const auto plus = [](Value a, uint64_t b) { return a ? Value(*a + b) : a; };
    for (const DwarfOperation& op : expression) {
      Value result;
      if (op.code == DW_OP_call_frame_cfa) {
        result = frame_address;
      } else if (op.code == DW_OP_plus_uconst) {
        result = pop() + op.first;
      } else if (op.code == DW_OP_bregx) {
        result = plus(Register(op.first), op.second);
      } else if (op.code >= DW_OP_breg0 && op.code <= DW_OP_breg31) {
        result = plus(Register(op.code - int{DW_OP_breg0}), op.first);
      } else if (op.code >= DW_OP_lit0 && op.code <= DW_OP_lit31) {
        result = op.code - int{DW_OP_lit0};
      } else if (op.code >= DW_OP_const1u && op.code <= DW_OP_consts) {
        result = op.first;
      } else if (op.code == DW_OP_deref) {
        result = Read(pop());
      } else if (op.code == DW_OP_stack_value) {
        result = pop();
      } else {
        const uint64_t right = pop();
        result = Combine(op.code, pop(), right);
      }
      if (!result || depth == stack.size()) return std::nullopt;
      stack[depth++] = *result;
    }
    return depth > 0 ? Value(pop()) : std::nullopt;
  }

  const Convention& convention_;
  RegisterFile registers_;
  RegisterFile fetched_;
  Bytes stack_;
  uint64_t stack_start_;
  bool ran_out_ = false;
};

}  // namespace

std::vector<Address> Unwinder::Unwind(const Sample& sample, uint64_t mask,
                                      size_t most_frames) const {
  std::vector<Address> addresses;
  const bool is_x86 = instruction_set_ == InstructionSet::kX86;
  if (!is_x86 && instruction_set_ != InstructionSet::kArm64) return addresses;
  Frame frame(is_x86 ? kX86Convention : kArm64Convention, sample, mask);
  addresses.reserve(kUsualDepth);
  bool is_return_address = false;
  while (frame.program_counter().value_or(0) != 0 && addresses.size() < most_frames) {
    // A call may be a function's last instruction, so what follows it says nothing of the caller.
    const Address address = Address{*frame.program_counter()} - (is_return_address ? 1 : 0);
    addresses.push_back(address);
    const CodeRule code = find_rule_(address);
    if (!code.has_binary || (sample.user_registers.abi & Registers::kAbi64) == 0) break;

    const auto before = std::pair(frame.program_counter(), frame.stack_pointer());
    code.rule ? frame.StepByRule(*code.rule) : frame.StepByFramePointer();
    if (before == std::pair(frame.program_counter(), frame.stack_pointer())) break;
    is_return_address = !code.rule || !code.rule->is_signal_frame;
  }
  if (frame.ran_out() && addresses.size() < most_frames &&
      find_rule_(Address{*frame.stack_pointer()} - 1).is_mapped) {
    addresses.push_back(kStackCutShort);
  }
  return addresses;
}

std::optional<Address> Unwinder::FindLeafCaller(const Sample& sample, uint64_t mask,
                                                Address leaf) const {
  if (instruction_set_ != InstructionSet::kArm64) return std::nullopt;
  const Value link =
      SampledRegisters(sample.user_registers, mask, kArm64Convention)[kArm64LinkRegister];
  const FrameRule* rule = link.value_or(0) != 0 ? find_rule_(leaf).rule : nullptr;
  if (!rule || rule->is_outermost) return std::nullopt;
  for (const FrameRule::Saved& saved : rule->saved) {
    if (saved.number == kArm64LinkRegister) return std::nullopt;
  }
  return Address{*link & kArm64Convention.code_address_bits} - 1;
}

}  // namespace perfrig
